"""Average a picture's samples or, with one for each pixel, smooth its silhouettes."""

from hexterra.gpu.blocks import Blocks
from hexterra.gpu.drawing import draw_fullscreen
from hexterra.gpu.llvmpipe import profile
from hexterra.gpu.textures import Texture, copy
from hexterra.rendering.gbuffer import GBuffer
from hexterra.rendering.post.tone_mapping import PictureBlock


def resolve_samples(samples: GBuffer, gbuffer: GBuffer) -> Texture:
    """The picture of `samples`, averaged down to the size of `gbuffer`."""
    picture = PictureBlock(picture=samples.picture, SAMPLES=samples.size[0] // gbuffer.size[0])
    draw_fullscreen(gbuffer.target(gbuffer.antialiased), "post/resolve.frag", Blocks(picture))
    return gbuffer.antialiased


def smooth_silhouettes(gbuffer: GBuffer, blocks: Blocks) -> Texture:
    """The picture, blended only where the depth jumps."""
    is_masked = profile().DEPTH_MASKS
    if is_masked:
        draw_fullscreen(gbuffer.depth_test_only, "post/mask_silhouettes.frag", blocks, depth_test="1")
    copy(gbuffer.picture, gbuffer.antialiased)
    draw_fullscreen(
        gbuffer.target(gbuffer.antialiased),
        "post/smooth_silhouettes.frag",
        blocks.plus(PictureBlock(picture=gbuffer.picture)),
        depth_test="<" if is_masked else None,
        depth=0.5,
    )
    return gbuffer.antialiased
