#ifndef cudaintensity_detail_Arguments_h
#define cudaintensity_detail_Arguments_h

#include "cudaintensity/Chunk.h"

#include <utility>

namespace cudaintensity::detail
{

/** Gives each pixel of a chunk its Index. */
struct Positions
{
  Box         box;
  std::size_t first;

  CUDAINTENSITY_RULE Index
  operator[](std::size_t i) const
  {
    return box.IndexAt(first + i);
  }
};

/** Gives each pixel of a chunk the same value. */
template <typename T>
struct Constant
{
  T value;

  CUDAINTENSITY_RULE T
  operator[](std::size_t) const
  {
    return value;
  }
};

/** One argument of a rule. `From` gives its column: something whose `[i]` is the argument for a chunk's pixel `i`. */
template <typename TPixel>
struct Argument
{
  static void
  Declare(Signature & signature)
  {
    signature.inputs.push_back(FormatOf<TPixel>());
  }

  static const TPixel *
  From(const Chunk & chunk, std::size_t input)
  {
    return static_cast<const TPixel *>(chunk.inputs.at(input));
  }
};

template <>
struct Argument<Index>
{
  static void
  Declare(Signature & signature)
  {
    signature.positioned = true;
  }

  static Positions
  From(const Chunk & chunk, std::size_t)
  {
    return { chunk.box, chunk.first };
  }
};

template <typename T>
struct Argument<Table<T>>
{
  static void
  Declare(Signature &)
  {}

  static Constant<Table<T>>
  From(const Chunk & chunk, std::size_t)
  {
    return { { reinterpret_cast<const T *>(chunk.table.entries), chunk.table.size / sizeof(T) } };
  }
};

template <typename T>
constexpr bool IsPixel = std::is_pointer_v<decltype(Argument<T>::From({}, 0))>;

/** All arguments of a rule. A bare pixel type stands for `Inputs<TPixel>`. */
template <typename TPixel>
struct Arguments : Arguments<Inputs<TPixel>>
{};

template <typename... TArguments>
struct Arguments<Inputs<TArguments...>>
{
  /** The rule's Signature. `table` is its entries, if it takes a Table. */
  template <typename... TEntry>
  static Signature
  Declare(std::vector<TEntry>... table)
  {
    static_assert(sizeof...(TEntry) == (0 + ... + (!IsPixel<TArguments> && !std::is_same_v<TArguments, Index>)) &&
                    (Takes<Table<TEntry>> && ...),
                  "give a vector of T if, and only if, the rule takes a Table<T>");
    Signature signature;
    (Argument<TArguments>::Declare(signature), ...);
    (Attach(signature, std::move(table)), ...);
    return signature;
  }

  /** Calls `use` with a column for each argument. */
  template <typename TUse>
  static void
  WithColumns(const Chunk & chunk, const TUse & use)
  {
    WithColumns(chunk, use, std::index_sequence_for<TArguments...>{});
  }

private:
  template <typename T>
  static constexpr bool Takes = (std::is_same_v<T, TArguments> || ...);

  template <typename T>
  static void
  Attach(Signature & signature, std::vector<T> entries)
  {
    const auto owner = std::make_shared<const std::vector<T>>(std::move(entries));
    signature.table = { owner, owner->data() };
    signature.tableBytes = owner->size() * sizeof(T);
  }

  template <typename TUse, std::size_t... VPlaces>
  static void
  WithColumns(const Chunk & chunk, const TUse & use, std::index_sequence<VPlaces...>)
  {
    constexpr std::size_t pixels = (0 + ... + IsPixel<TArguments>);
    static_assert(pixels <= MostInputs && ((IsPixel<TArguments> == (VPlaces < pixels)) && ...),
                  "a rule takes up to four pixels, and they come before its Index and its Table");
    use(Argument<TArguments>::From(chunk, VPlaces)...);
  }
};

} // namespace cudaintensity::detail

#endif
