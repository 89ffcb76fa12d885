// The nodes of libstdc++'s std::list form a ring.
#include <list>

namespace std::__detail {
namespace {

void join(_List_node_base* Before, _List_node_base* After) {
  Before->_M_next = After;
  After->_M_prev = Before;
}

} // namespace

void _List_node_base::_M_hook(_List_node_base* const Position) noexcept {
  join(Position->_M_prev, this);
  join(this, Position);
}

// NOLINTNEXTLINE(readability-make-member-function-const): the header declares it.
void _List_node_base::_M_unhook() noexcept { join(_M_prev, _M_next); }

void _List_node_base::_M_transfer(_List_node_base* const First, _List_node_base* const End) noexcept {
  if (this == End || First == End)
    return;
  _List_node_base* Last = End->_M_prev;
  join(First->_M_prev, End);
  join(_M_prev, First);
  join(Last, this);
}

void _List_node_base::_M_reverse() noexcept {
  _List_node_base* Each = this;
  do {
    std::swap(Each->_M_next, Each->_M_prev);
    Each = Each->_M_prev;
  } while (Each != this);
}

void _List_node_base::swap(_List_node_base& One, _List_node_base& Other) noexcept {
  _List_node_base Spare{&Spare, &Spare};
  Spare._M_transfer(One._M_next, &One);
  One._M_transfer(Other._M_next, &Other);
  Other._M_transfer(Spare._M_next, &Spare);
}

} // namespace std::__detail
