#ifndef cudaintensity_io_Geometry_h
#define cudaintensity_io_Geometry_h

#include "io/Image.h"

namespace cudaintensity::io
{

/** A grid with a spacing of 1, at the origin, along the axes. */
Geometry
DefaultGeometry(std::vector<std::size_t> size);

/** A grid of the lengths that a header gives, which must be whole and positive. */
Geometry
GridOf(const std::vector<double> & lengths);

/** The header of a 2-D picture, whose pixels are `spacing` millimetres apart, or 0 if that is unknown. */
Header
PictureHeader(double width, double height, PixelType type, unsigned int components, std::array<double, 2> spacing = {});

/** Gives an axis the spacing and direction of `step`, the vector from one pixel to the next. */
void
SetStep(Geometry & geometry, std::size_t axis, const std::vector<double> & step);

/** The vector from one pixel to the next along an axis. */
std::vector<double>
StepOf(const Geometry & geometry, std::size_t axis);

/** With the first or second physical coordinate negated. Both turn RAS into ITK's LPS, or the reverse. */
Geometry
Mirrored(Geometry geometry, bool x = true, bool y = true);

/** With lengths in `unit` rather than its own. */
Geometry
InUnit(Geometry geometry, const std::string & unit);

/** A header's geometry as ITK would have it: 2 to 4 axes, with positive spacings. Throws if it has more, or NaN. */
Geometry
Checked(Geometry geometry);

/** Throws if an axis is longer than a format can store. */
void
CheckLengths(const Geometry & geometry, std::size_t longest);

/** Drops the last axes, or adds axes of size 1. */
Geometry
WithDimension(const Geometry & geometry, std::size_t dimension);

/** The number of axes up to the last that is longer than 1, and at least 2. */
std::size_t
UsedDimension(const Geometry & geometry);

/** Such as "128 x 128 x 62", without the unused axes. */
std::string
SizeText(const Geometry & geometry);

/** The symbol of a unit of length, however a file spells it, such as "µm" for "microns". No unit is "px". */
std::string
UnitOf(const std::string & name);

/** The length of a unit in millimetres, if it is a known one. */
std::optional<double>
Millimetres(const std::string & unit);

/** A length in `unit`, given one in `from`. It is unchanged unless both are known. */
double
ConvertLength(double length, const std::string & from, const std::string & unit);

/** Which of `parts` differ between two grids of one size by more than files round, as in "origin and direction". Empty
 * if none does. */
std::string
Differences(const Geometry & first, const Geometry & second, Parts parts = {});

} // namespace cudaintensity::io

#endif
