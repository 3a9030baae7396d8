"""SVG and PDF output, as rendered by Chromium, Poppler and other viewers."""

import json
import re
import subprocess
from pathlib import Path

import numpy as np
import pytest
from browser_helpers import pixel_diff_fraction, take_screenshot
from PIL import Image

FIGURE_ARGS = [
    "heatmap rmsle --range -3:3:0.25",
    "contour mape --mark 2,1 --theme dark",
    "surface hhp",
    "compare mae mape rmsle --through 6,3",
    "slice mae rmsle",
    "curves mse mae --gradient",
    "rewards",
    "rank {project_root}/assets/store_sales.csv --by store",
    "diagnose {project_root}/assets/hospital_days.csv",
    "contour mae --data {project_root}/assets/ames.csv --title '房价の予測 الخطأ'",
]


@pytest.mark.parametrize("args", FIGURE_ARGS)
def test_svg_and_pdf_match_png(open_page, run_cli, project_root, args):
    run_cli(f"{args.format(project_root=project_root)} -o f.png -o f.svg -o f.pdf")
    png = Image.open("f.png")
    assert pixel_diff_fraction(take_screenshot(open_page("f.svg", png.size)), png) < 1e-4
    # pdftoppm snaps each glyph to a whole pixel, so render at twice the size and downsample.
    size = ["-scale-to-x", str(2 * png.width), "-scale-to-y", str(2 * png.height)]
    subprocess.run(["pdftoppm", "-png", "-singlefile", *size, "f.pdf", "pdf"], check=True)
    # pdftoppm can shift the edges of heatmap tiles by one pixel.
    assert pixel_diff_fraction(Image.open("pdf.png").reduce(2), png) < (
        2e-3 if "heatmap" in args else 1e-4
    )


@pytest.mark.parametrize("millimetres", [183, 85])
def test_pdf_has_requested_width_and_embedded_text(run_cli, millimetres):
    def run_tool(*args):
        return subprocess.check_output(args, text=True)

    run_cli(f"compare mae huber rmsle --size {millimetres}mm --font-size 7pt --tags -o f.pdf")
    width = re.search(r"Page size: +([\d.]+)", run_tool("pdfinfo", "f.pdf"))[1]
    assert float(width) == pytest.approx(millimetres / 25.4 * 72, abs=0.01)
    fonts = run_tool("pdffonts", "f.pdf").splitlines()[2:]
    assert fonts and all("+IBMPlexSans" in font and "yes yes yes" in font for font in fonts)
    assert "(b) Huber (δ = 1)" in run_tool("pdftotext", "f.pdf", "-")
    sizes = re.findall(r'size="([\d.]+)"', run_tool("mutool", "draw", "-F", "stext", "f.pdf"))
    assert 7 <= min(map(float, sizes)) < 7.01


def test_pdf_supports_transparent_background(run_cli):
    run_cli("contour --transparent -o f.pdf")
    subprocess.run(["pdftocairo", "-png", "-transp", "-singlefile", "f.pdf", "pdf"], check=True)
    image = Image.open("pdf.png")
    center = (image.width // 2, image.height // 2)
    assert [image.getpixel(point)[3] for point in [(1, 1), center]] == [0, 255]


@pytest.mark.parametrize(
    "viewer_command",
    [
        "rsvg-convert f.svg -o rendered.png",
        "mutool draw -q -r 72 -o rendered.png f.svg",
        "cairosvg f.svg -o rendered.png",
    ],
)
def test_heatmap_tile_edges_are_sharp_in_other_viewers(run_cli, viewer_command):
    args = "heatmap a --range 0:1:1 --palette '#000000,#ffffff' --no-diagonal"
    left, top, width, height = json.loads(run_cli(f"{args} -o f.svg --json"))["panels"][0]["box"]
    subprocess.run(viewer_command.split(), check=True)
    pixels = np.array(Image.open("rendered.png").convert("L"), int)
    row = pixels[top + height // 3, left + 5 : left + width - 5]
    assert (row[0], row[-1]) == (0, 255)
    assert ((row > 20) & (row < 235)).sum() <= 2


def test_inline_svg_keeps_aspect_ratio_in_a_narrow_container(open_page, run_cli):
    run_cli("contour --size 1600x1200 -o f.svg")
    Path("post.html").write_text(f'<div style="width:400px">{Path("f.svg").read_text()}</div>')
    assert open_page("post.html").find_element("css selector", "svg").size["height"] == 300
