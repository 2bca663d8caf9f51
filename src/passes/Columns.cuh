#ifndef cudaintensity_Columns_cuh
#define cudaintensity_Columns_cuh

#include "cudaintensity/Types.h"

#include <cstring>

/** \file
 * For the bodies of the loops in Loops.cuh.
 *
 * A loop's body handles one item, which is 32 columns wide. On a GPU a warp takes the item, and each thread one column.
 * On the host one call takes all 32, in loops that the compiler vectorizes. So a body is a struct with a member
 * template `Run(item, Columns<N>)`, which keeps its values in arrays of N. */

#ifdef __CUDA_ARCH__
#  define CUDAINTENSITY_UNROLL_ON_GPU(times) _Pragma(CUDAINTENSITY_TEXT(unroll times))
#  define CUDAINTENSITY_TEXT(words) #words
#else
#  define CUDAINTENSITY_UNROLL_ON_GPU(times)
#endif

namespace cudaintensity
{

constexpr unsigned int ItemWidth = 32;

/** The number of parts of `size` that cover `count`. */
CUDAINTENSITY_RULE std::size_t
PartsOf(std::size_t count, std::size_t size)
{
  return (count + size - 1) / size;
}

CUDAINTENSITY_RULE unsigned int
CountOnes(std::uint32_t bits)
{
#ifdef __CUDA_ARCH__
  return __popc(bits);
#else
  return __builtin_popcount(bits);
#endif
}

/** The place of the lowest set bit. There must be one. */
CUDAINTENSITY_RULE unsigned int
LowestOne(std::uint32_t bits)
{
#ifdef __CUDA_ARCH__
  return __ffs(static_cast<int>(bits)) - 1;
#else
  return __builtin_ctz(bits);
#endif
}

/** The place of the highest set bit. There must be one. */
CUDAINTENSITY_RULE unsigned int
HighestOne(std::uint32_t bits)
{
#ifdef __CUDA_ARCH__
  return 31 - __clz(static_cast<int>(bits));
#else
  return 31 - __builtin_clz(bits);
#endif
}

/** A word whose lowest `count` bits are set. */
CUDAINTENSITY_RULE std::uint32_t
LowBits(unsigned int count)
{
  return count < 32 ? (1U << count) - 1 : ~0U;
}

/** A bit for each `i` below `VCount`, set where `holds(i)`. */
template <unsigned int VCount, typename TTest>
CUDAINTENSITY_RULE std::uint32_t
BitsWhere(const TTest & holds)
{
  std::uint32_t bits = 0;
#ifdef __CUDA_ARCH__
#  pragma unroll
  for (unsigned int i = 0; i < VCount; ++i)
  {
    bits |= holds(i) ? 1U << i : 0;
  }
#else
  std::uint8_t flags[32]{};
  for (unsigned int i = 0; i < VCount; ++i)
  {
    flags[i] = holds(i);
  }
  for (unsigned int byte = 0; byte < 4; ++byte) // The product gathers eight flags in its top byte.
  {
    std::uint64_t eight = 0;
    std::memcpy(&eight, flags + 8 * byte, 8);
    bits |= static_cast<std::uint32_t>(eight * 0x0102040810204080 >> 56) << 8 * byte;
  }
#endif
  return bits;
}

/** Calls `visit(i)` for each set bit, from the lowest. All are below `VCount`. A GPU tests every bit, because an array
 * stays in registers only while its indices are known when compiling. */
template <unsigned int VCount, typename TVisit>
CUDAINTENSITY_RULE void
ForEachBit(std::uint32_t bits, const TVisit & visit)
{
#ifdef __CUDA_ARCH__
#  pragma unroll
  for (unsigned int i = 0; i < VCount; ++i)
  {
    if ((bits >> i & 1) != 0)
    {
      visit(i);
    }
  }
#else
  for (; bits != 0; bits &= bits - 1)
  {
    visit(LowestOne(bits));
  }
#endif
}

/** For a GPU alone: the `value` that another thread of the warp has. Every thread of the warp must call it. */
template <typename T>
CUDAINTENSITY_RULE T
FromThread([[maybe_unused]] unsigned int thread, T value)
{
#ifdef __CUDA_ARCH__
  value = __shfl_sync(~0U, value, static_cast<int>(thread));
#endif
  return value;
}

/** The columns of an item that one call of a body handles: `first + i`, for each `i` below `VCount`. */
template <unsigned int VCount>
struct Columns
{
  unsigned int first = 0;

  /** A bit for each of the item's columns, set where `holds(i)`. Every thread of a warp must call it. */
  template <typename TTest>
  [[nodiscard]] CUDAINTENSITY_RULE std::uint32_t
                                   Where(const TTest & holds) const
  {
#ifdef __CUDA_ARCH__
    return __ballot_sync(~0U, holds(0U));
#else
    return BitsWhere<VCount>(holds);
#endif
  }

  /** Calls `visit(i, before)` for each column whose bit is set. `before` counts the set bits below it. */
  template <typename TVisit>
  CUDAINTENSITY_RULE void
  ForEachOf(std::uint32_t bits, const TVisit & visit) const
  {
#ifdef __CUDA_ARCH__
    if ((bits >> first & 1) != 0)
    {
      visit(0U, CountOnes(bits & ((1U << first) - 1)));
    }
#else
    for (unsigned int before = 0; bits != 0; bits &= bits - 1, ++before)
    {
      visit(LowestOne(bits), before);
    }
#endif
  }

  /** Raises a word that all items share to the greatest `value(i)`. Every thread of a warp must call it. */
  template <typename TValue>
  CUDAINTENSITY_RULE void
  Raise(std::uint32_t * word, const TValue & value) const // NOLINT(readability-non-const-parameter)
  {
    std::uint32_t greatest = 0;
    for (unsigned int i = 0; i < VCount; ++i)
    {
      greatest = value(i) > greatest ? value(i) : greatest;
    }
#ifdef __CUDA_ARCH__
    for (unsigned int distance = ItemWidth / 2; distance > 0; distance /= 2)
    {
      greatest = max(greatest, __shfl_xor_sync(~0U, greatest, distance));
    }
    if (first == 0 && greatest > __ldcg(word))
    {
      atomicMax(word, greatest);
    }
#else
    std::uint32_t seen = __atomic_load_n(word, __ATOMIC_RELAXED);
    while (greatest > seen &&
           !__atomic_compare_exchange_n(word, &seen, greatest, true, __ATOMIC_RELAXED, __ATOMIC_RELAXED))
    {
    }
#endif
  }
};

/** The values of `VCount` adjacent columns. A GPU's thread loads its one at once, so that it can ask for many before it
 * waits for any. The host reads them where they lie, because a copy would cost more than the arithmetic. */
template <unsigned int VCount>
class Loaded
{
public:
  CUDAINTENSITY_RULE void
  Load(const float * values)
  {
    if constexpr (VCount == 1)
    {
      m_Held = *values;
    }
    else
    {
      m_Held = values;
    }
  }

  CUDAINTENSITY_RULE float
  operator[]([[maybe_unused]] unsigned int i) const
  {
    if constexpr (VCount == 1)
    {
      return m_Held;
    }
    else
    {
      return m_Held[i];
    }
  }

private:
  std::conditional_t<VCount == 1, float, const float *> m_Held;
};

/** A number that is known when compiling. */
template <std::size_t VValue>
struct Fixed
{
  static constexpr std::size_t Value = VValue;

  CUDAINTENSITY_RULE constexpr
  operator std::size_t() const
  {
    return VValue;
  } // NOLINT(google-explicit-constructor)
};

/** Calls `use` with the lesser of `count` and `VCount`. That is usually `VCount`, which is then Fixed, so that the host
 * gets whole vectors. */
template <unsigned int VCount, typename TUse>
CUDAINTENSITY_RULE void
WithCount(unsigned int count, const TUse & use)
{
  if (count >= VCount)
  {
    use(Fixed<VCount>{});
  }
  else
  {
    use(std::size_t{ count });
  }
}

/** Calls `visit(i)` for each `i` below both `count` and `VCount`. */
template <unsigned int VCount, typename TVisit>
CUDAINTENSITY_RULE void
ForFirst(unsigned int count, const TVisit & visit)
{
#ifdef __CUDA_ARCH__
#  pragma unroll
  for (unsigned int i = 0; i < VCount; ++i)
  {
    if (i < count)
    {
      visit(std::size_t{ i });
    }
  }
#else
  WithCount<VCount>(count, [&](auto end) {
    for (std::size_t i = 0; i < end; ++i)
    {
      visit(i);
    }
  });
#endif
}

/** ForFirst, for the inside of a loop that adds to each column's sum. GCC would otherwise swap or merge the two loops,
 * and then vectorize neither. It leaves alone a loop that has an `asm` statement. */
template <unsigned int VCount, typename TVisit>
CUDAINTENSITY_RULE void
AddToFirst(unsigned int count, const TVisit & visit)
{
#ifndef __CUDA_ARCH__
  asm volatile("");
#endif
  ForFirst<VCount>(count, visit);
}

} // namespace cudaintensity

#endif
