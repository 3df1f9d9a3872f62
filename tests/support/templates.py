"""C++ that is nearly all templates, many of them repeated from one file to the next."""

LIBRARY = """
#include <algorithm>
#include <functional>
#include <map>
#include <memory>
#include <stdexcept>
#include <string>
#include <unordered_map>
#include <vector>
template <int N> struct Item {
    std::string name = "an item with a name of some length";
    virtual ~Item() = default;
    virtual int weight() const { return N; }
    bool operator<(const Item &other) const { return name < other.name; }
};
template <int N> int work(int count) {
    std::map<int, std::vector<Item<N>>> groups;
    std::unordered_map<std::string, std::shared_ptr<Item<N>>> named;
    groups[count].resize(count);
    std::sort(groups[count].begin(), groups[count].end());
    named[__PRETTY_FUNCTION__] = std::make_shared<Item<N>>();
    if (count < 0) throw std::runtime_error("a negative count");
    return std::function<int()>([&] { return named.begin()->second->weight(); })();
}
"""

FREESTANDING = """
template <int N, int M> struct Node {
    static int table[8];
    virtual int weight(int x) { return table[x & 7] + N * M + below.weight(x + 1); }
    Node<N, M - 1> below;
    virtual const char *name() { return __PRETTY_FUNCTION__; }
};
template <int N> struct Node<N, 0> { int weight(int x) { return x; } };
template <int N, int M> int Node<N, M>::table[8] = {N, M};
template <int N> int work(int count) { Node<N, 100> node; return node.weight(count); }
"""


def unit(index, count, freestanding=False):
    """A file with `count` instances, the first half of which the file before it has too."""
    first = index * count // 2
    calls = " + ".join(f"work<{number}>(count)" for number in range(first, first + count))
    return (FREESTANDING if freestanding else LIBRARY) + f"int unit{index}(int count) {{ return {calls}; }}\n"
