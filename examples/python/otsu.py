"""usage: otsu.py IMAGE MASK"""

# [program]
import sys

import itk

image = itk.imread(sys.argv[1], itk.F)
mask = itk.cuda_otsu_threshold_image_filter(image, inside_value=0, outside_value=255)
itk.imwrite(mask, sys.argv[2])
# [program]
