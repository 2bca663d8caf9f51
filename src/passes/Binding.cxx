#include "passes/Binding.h"

namespace cudaintensity
{

namespace
{

std::string
Describe(const PixelFormat & format)
{
  if (!format.type)
  {
    return std::to_string(format.bytes) + " bytes";
  }
  const std::size_t components = format.bytes / SizeOf(*format.type);
  return (components == 1 ? "" : std::to_string(components) + " x ") + NameOf(*format.type);
}

bool
Matches(const PixelFormat & declared, const PixelFormat & given)
{
  return declared.bytes == given.bytes && (!declared.type || declared.type == given.type);
}

} // namespace

void
CheckRule(const Executor & executor, const std::vector<PixelFormat> & inputs, bool hasKernel)
{
  const std::vector<View> & views = executor.GetOperands().inputs;
  if (inputs.size() != views.size())
  {
    throw InvalidArgument("the operation takes " + std::to_string(inputs.size()) + " images, but was given " +
                          std::to_string(views.size()));
  }
  for (std::size_t i = 0; i < views.size(); ++i)
  {
    if (const PixelFormat given{ views[i].PixelBytes(), views[i].type }; !Matches(inputs[i], given))
    {
      throw InvalidArgument("the operation takes pixels of " + Describe(inputs[i]) + ", but these are " +
                            Describe(given));
    }
  }
  if (executor.RunsKernels() && !hasKernel)
  {
    throw Error("the functor has no kernel: compile it with nvcc, or use the host executor");
  }
}

void
CheckResult(const PixelFormat & result, const Output & output)
{
  if (!Matches(result, { SizeOf(output.type), output.type }))
  {
    throw InvalidArgument("the operation gives results of " + Describe(result) + ", but the output is " +
                          NameOf(output.type));
  }
}

Box
BoxOf(const View & view)
{
  if (view.axes.size() > BoxAxes)
  {
    throw InvalidArgument("the operation takes images of up to 4 dimensions, but this has " +
                          std::to_string(view.axes.size()));
  }
  Box box{ view.start };
  for (unsigned int axis = 0; axis < view.axes.size(); ++axis)
  {
    box.size[axis] = static_cast<std::ptrdiff_t>(view.axes[axis].size);
  }
  return box;
}

Binding::Binding(Executor & executor, const Signature & signature, bool hasKernel)
  : m_TableBytes(signature.tableBytes)
{
  CheckRule(executor, signature.inputs, hasKernel);
  m_Box = signature.positioned ? BoxOf(executor.Input()) : Box{};
  m_Table = m_TableBytes > 0 ? executor.Share(signature.table.get(), m_TableBytes) : nullptr;
}

} // namespace cudaintensity
