#ifndef cudaintensity_examples_Rules_h
#define cudaintensity_examples_Rules_h

#include "cudaintensity/Histogram.h"
#include "cudaintensity/Maps.h"

/** Maps floats from `lower` to `upper` onto bytes, for display. */
cudaintensity::PixelMap
Window(float lower, float upper);

/** Counts floats by their power of two, from 1 up. */
cudaintensity::BinCounter
Octaves();

#endif
