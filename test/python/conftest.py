import importlib.util
import os
from pathlib import Path

import pytest
from hypothesis import settings

import cudaintensity

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=150)
settings.load_profile("seeded")


@pytest.fixture
def gpu():
    if reason := cudaintensity.why_no_gpu():
        if os.environ.get("ITK_CUDA_EXECUTION") == "gpu":
            pytest.fail(reason)
        pytest.skip(reason)


@pytest.fixture
def real_images():
    folder = Path(os.environ.get("CUDAINTENSITY_DATA", "../shared/data"))
    if not folder.exists():
        pytest.skip("there are no real images: set CUDAINTENSITY_DATA")
    return folder


@pytest.fixture
def itk_readers():
    if importlib.util.find_spec("itk._ITKIONIFTIPython") is None:
        pytest.skip("this copy of itk has no readers")
