// The red-black tree of libstdc++'s maps and sets. Its header node is red, and links to the root, the leftmost node and
// the rightmost; the root's parent is the header.
#include <set>

namespace std {
namespace {

using Node = _Rb_tree_node_base;

Node*& child(Node* Parent, bool IsRight) { return IsRight ? Parent->_M_right : Parent->_M_left; }
bool isRed(const Node* Each) { return Each && Each->_M_color == _S_red; }
bool isRightChild(const Node* Each) { return Each == Each->_M_parent->_M_right; }

Node* extreme(Node* From, bool IsRight) {
  while (child(From, IsRight))
    From = child(From, IsRight);
  return From;
}

void replaceInParent(Node* Old, Node* New, Node& Header) {
  (Old == Header._M_parent ? Header._M_parent : child(Old->_M_parent, isRightChild(Old))) = New;
  if (New)
    New->_M_parent = Old->_M_parent;
}

void link(Node* Parent, bool IsRight, Node* Child) {
  child(Parent, IsRight) = Child;
  if (Child)
    Child->_M_parent = Parent;
}

/// Moves `Top` down to one side, and its child from the other side up.
void rotate(Node* Top, bool ToRight, Node& Header) {
  Node* Rising = child(Top, !ToRight);
  link(Top, !ToRight, child(Rising, ToRight));
  replaceInParent(Top, Rising, Header);
  link(Rising, ToRight, Top);
}

Node* step(Node* From, bool IsForward) {
  if (child(From, IsForward))
    return extreme(child(From, IsForward), !IsForward);
  // The header and the root are each other's parents, and only the root is black.
  while (From == child(From->_M_parent, IsForward) && (isRed(From) || From->_M_parent->_M_parent != From))
    From = From->_M_parent;
  return From->_M_parent;
}

/// Restores the balance after a black node was removed from below `Parent`, leaving `Short` there.
void refill(Node* Short, Node* Parent, Node& Header) {
  while (Short != Header._M_parent && !isRed(Short)) {
    const bool IsRight = Short != Parent->_M_left;
    if (isRed(child(Parent, !IsRight))) {
      swap(child(Parent, !IsRight)->_M_color, Parent->_M_color);
      rotate(Parent, IsRight, Header);
    }
    Node* Sibling = child(Parent, !IsRight);
    if (!isRed(Sibling->_M_left) && !isRed(Sibling->_M_right)) {
      Sibling->_M_color = _S_red;
      Short = Parent;
      Parent = Parent->_M_parent;
      continue;
    }
    if (!isRed(child(Sibling, !IsRight))) {
      swap(Sibling->_M_color, child(Sibling, IsRight)->_M_color);
      rotate(Sibling, !IsRight, Header);
      Sibling = child(Parent, !IsRight);
    }
    swap(Sibling->_M_color, Parent->_M_color);
    child(Sibling, !IsRight)->_M_color = _S_black;
    rotate(Parent, IsRight, Header);
    return;
  }
  if (Short)
    Short->_M_color = _S_black;
}

} // namespace

Node* _Rb_tree_increment(Node* From) noexcept { return step(From, true); }
const Node* _Rb_tree_increment(const Node* From) noexcept { return _Rb_tree_increment(const_cast<Node*>(From)); }

Node* _Rb_tree_decrement(Node* From) noexcept {
  const bool IsHeader = isRed(From) && From->_M_parent->_M_parent == From;
  return IsHeader ? From->_M_right : step(From, false);
}
const Node* _Rb_tree_decrement(const Node* From) noexcept { return _Rb_tree_decrement(const_cast<Node*>(From)); }

[[gnu::noinline]] void _Rb_tree_insert_and_rebalance(const bool IsLeft, Node* New, Node* Parent,
                                                     Node& Header) noexcept {
  *New = {_S_red, Parent, nullptr, nullptr};
  if (Parent == &Header) {
    Header._M_parent = Header._M_left = Header._M_right = New;
  } else {
    child(Parent, !IsLeft) = New;
    if (Parent == child(&Header, !IsLeft))
      child(&Header, !IsLeft) = New;
  }
  while (New != Header._M_parent && isRed(New->_M_parent)) {
    Node* Grandparent = New->_M_parent->_M_parent;
    const bool IsRight = isRightChild(New->_M_parent);
    Grandparent->_M_color = _S_red;
    if (isRed(child(Grandparent, !IsRight))) {
      Grandparent->_M_left->_M_color = Grandparent->_M_right->_M_color = _S_black;
      New = Grandparent;
      continue;
    }
    if (isRightChild(New) != IsRight)
      rotate(New->_M_parent, IsRight, Header);
    child(Grandparent, IsRight)->_M_color = _S_black;
    rotate(Grandparent, !IsRight, Header);
    break;
  }
  Header._M_parent->_M_color = _S_black;
}

[[gnu::noinline]] Node* _Rb_tree_rebalance_for_erase(Node* const Erased, Node& Header) noexcept {
  // A node with two children leaves its place and colour to its successor, whose own place is the one that goes.
  Node* Vacated = Erased->_M_left && Erased->_M_right ? extreme(Erased->_M_right, false) : Erased;
  Node* Filler = Vacated->_M_left ? Vacated->_M_left : Vacated->_M_right;
  Node* Parent = Vacated->_M_parent == Erased ? Vacated : Vacated->_M_parent;
  const bool WasBlack = !isRed(Vacated);
  for (const bool IsRight : {false, true}) {
    if (child(&Header, IsRight) == Erased)
      child(&Header, IsRight) = Filler ? extreme(Filler, IsRight) : Parent;
  }
  replaceInParent(Vacated, Filler, Header);
  if (Vacated != Erased) {
    replaceInParent(Erased, Vacated, Header);
    link(Vacated, false, Erased->_M_left);
    link(Vacated, true, Erased->_M_right);
    Vacated->_M_color = Erased->_M_color;
  }
  if (WasBlack)
    refill(Filler, Parent, Header);
  return Erased;
}

} // namespace std
