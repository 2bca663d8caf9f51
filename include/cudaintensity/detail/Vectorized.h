#ifndef cudaintensity_detail_Vectorized_h
#define cudaintensity_detail_Vectorized_h

namespace cudaintensity::detail
{

#ifdef __x86_64__
template <typename TLoop>
__attribute__((target("avx2,fma"), flatten)) void
WithAvx2(const TLoop & loop)
{
  loop();
}
#endif

/** Runs a host loop, compiled for AVX2 where the CPU has it. Otherwise each `fma` in a rule is a library call. */
template <typename TLoop>
void
Vectorized(const TLoop & loop)
{
#ifdef __x86_64__
  if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma"))
  {
    WithAvx2(loop);
    return;
  }
#endif
  loop();
}

} // namespace cudaintensity::detail

#endif
