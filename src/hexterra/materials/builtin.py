"""The built-in materials. To add one, write its generator in procedural/, and list it here."""

from hexterra.materials.generated import GeneratedMaps

BUILTINS = {
    # The maps, the relief, and the tiling's rotation.
    "grass": (GeneratedMaps("grass", 0.10, (0.10313, 0.10527, 0.03913, 0.38425, 1, 1)), 0.48, 1.0),
    "rock": (GeneratedMaps("rock", 0.17, (0.186, 0.16793, 0.14342, 0.54466, 1, 1)), 1.0, 1.0),
    "scree": (GeneratedMaps("scree", 0.17, (0.18449, 0.16829, 0.14427, 0.28985, 1, 1)), 0.9, 1.0),
    "snow": (GeneratedMaps("snow", 0.82, (0.80401, 0.82207, 0.84661, 0.5484, 0.64537, 1), True), 0.36, 0.1),
    "soil": (GeneratedMaps("soil", 0.12, (0.15042, 0.11645, 0.06561, 0.34036, 0.88361, 1), True), 0.0, 1.0),
    "sand": (GeneratedMaps("sand", 0.35, (0.44148, 0.33625, 0.21683, 0.41096, 1, 1)), 0.0, 0.04),
    "heath": (GeneratedMaps("heath", 0.10, (0.10202, 0.10525, 0.04079, 0.47244, 1, 1)), 0.6, 1.0),
    "tussock": (GeneratedMaps("tussock", 0.20, (0.23305, 0.20019, 0.10075, 0.41357, 1, 1)), 0.55, 1.0),
    "undergrowth": (
        GeneratedMaps("undergrowth", 0.08, (0.06318, 0.09052, 0.02555, 0.40279, 1, 1)),
        0.55,
        1.0,
    ),
    "gravel": (GeneratedMaps("gravel", 0.25, (0.30613, 0.24174, 0.16659, 0.39155, 1, 1)), 0.5, 1.0),
    "regolith": (GeneratedMaps("regolith", 0.14, (0.14064, 0.13995, 0.13861, 0.69347, 1, 1)), 0.3, 1.0),
    "salt": (GeneratedMaps("salt", 0.7, (0.72409, 0.69793, 0.64956, 0.20866, 1, 1)), 0.0, 1.0),
    "clay": (GeneratedMaps("clay", 0.4, (0.41789, 0.39676, 0.37124, 0, 1, 1)), 0.0, 1.0),
}
BUILTIN_NAMES = tuple(BUILTINS)
