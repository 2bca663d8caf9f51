import runpy
import sys
from pathlib import Path

import itk
import numpy as np
import pytest
from samples import scan

EXAMPLES = Path(__file__).parents[2] / "examples/python"


@pytest.mark.parametrize("name", ["arrays.py", "objects.py", "out_of_core.py"])
def test_an_example_passes_its_own_checks(name):
    assert runpy.run_path(EXAMPLES / name)["bright"].any()


@pytest.mark.usefixtures("itk_readers")
def test_the_tutorial_writes_the_bright_pixels(tmp_path, monkeypatch):
    itk.imwrite(itk.image_from_array(scan()), tmp_path / "image.mha")
    monkeypatch.setattr(sys, "argv", ["otsu.py", str(tmp_path / "image.mha"), str(tmp_path / "mask.mha")])
    runpy.run_path(EXAMPLES / "otsu.py")
    assert np.array_equal(
        np.asarray(itk.imread(tmp_path / "mask.mha")) == 0, itk.otsu_threshold_image_filter(scan()) != 0
    )
