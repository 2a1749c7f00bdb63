"""Where an export's (0, 0, 0) lies on the map."""

from typing import Any

import numpy as np

from hexterra.terrain.crs import ellipsoid
from hexterra.terrain.terrain import Terrain


def map_origin(terrain: Terrain, base_z: float = 0.0, scale: float = 1.0) -> dict[str, Any]:
    """For JSON: the terrain's centre at world z `base_z`, in a file that has `scale` units to a metre."""
    origin: dict[str, Any] = {
        "elevation_m": base_z / terrain.exaggeration,
        "exaggeration": terrain.exaggeration,
        "units_per_m": scale,
    }
    if (place := terrain.georeference) is not None:
        from rasterio.crs import CRS

        crs = CRS.from_wkt(place.crs)
        code = crs.to_epsg(confidence_threshold=90)
        origin["crs"] = f"EPSG:{code}" if code else crs.to_proj4()
        origin |= {"crs_xy": place.centre, "crs_units_per_m": place.units_per_m, "crs_wkt": place.crs}
        if ellipsoid(place.crs) and np.isfinite(lon_lat := place.lon_lat(0, 0)).all():
            origin["lon_lat"] = lon_lat
    return origin
