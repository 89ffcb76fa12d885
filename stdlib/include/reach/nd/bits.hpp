// Views of the bits of unsigned words.
#pragma once

#include <reach/nd/indirect.hpp>

#include <limits>

namespace reach::nd {
namespace detail {

/// Items that write neighbouring bits share a word, so every access is atomic.
template <class Word, unsigned Width>
class bit_reference {
public:
  using proxied_type = std::conditional_t<Width == 1, bool, Word>;

  bit_reference(Word& word, unsigned shift) : word_(&word), shift_(shift) {}
  bit_reference(const bit_reference&) = default;
  ~bit_reference() = default;

  operator proxied_type() const {
    return static_cast<proxied_type>((__atomic_load_n(word_, __ATOMIC_RELAXED) >> shift_) & mask);
  }

  bit_reference& operator=(proxied_type value) {
    __atomic_fetch_xor(word_, static_cast<Word>(((value ^ proxied_type(*this)) & mask) << shift_), __ATOMIC_RELAXED);
    return *this;
  }
  bit_reference& operator=(const bit_reference& other) {
    if (this != &other)
      *this = proxied_type(other);
    return *this;
  }

  static constexpr Word mask = std::numeric_limits<Word>::max() >> (std::numeric_limits<Word>::digits - Width);

private:
  Word* word_;
  unsigned shift_;
};

template <class View, unsigned Width>
struct bit_source {
  static constexpr std::size_t channels = View::rank;
  using word = View::value_type;
  static constexpr std::size_t per_word = std::numeric_limits<word>::digits / Width;
  View words;

  constexpr auto operator()(const position<channels>& place) const {
    using proxy = bit_reference<word, Width>;
    shape<channels> index = to_index(place);
    const auto shift = static_cast<unsigned>(index.back() % per_word * Width);
    index.back() /= per_word;
    if constexpr (std::same_as<typename View::reference, word&>)
      return proxy(words[index], shift);
    else
      return static_cast<proxy::proxied_type>((words[index] >> shift) & proxy::mask);
  }
  void for_each_view(const auto& visit) const { visit(words); }
};

} // namespace detail

/// The last axis as fields of `Width` bits, lowest first. Single bits are bools.
template <unsigned Width = 1, viewable V>
  requires(std::unsigned_integral<value_t<V>> && V::rank != 0)
constexpr auto bits(const V& words) {
  static_assert(Width != 0 && std::numeric_limits<value_t<V>>::digits % Width == 0, "the width must divide a word's");
  const detail::bit_source<slice_t<V>, Width> source{as_slice(words)};
  shape<V::rank> sizes = source.words.shape();
  sizes.back() *= source.per_word;
  return detail::indexed_slice(source, sizes);
}

} // namespace reach::nd
