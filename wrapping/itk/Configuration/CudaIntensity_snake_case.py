from itk.Configuration.CudaIntensityConfig import TWINS

snake_case_functions = tuple(f"cuda_{name}" for name in TWINS.values())
