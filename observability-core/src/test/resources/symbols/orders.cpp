// Much inlining from the standard library, and the kinds of name that are hard to print.
#include <algorithm>
#include <functional>
#include <map>
#include <stdexcept>
#include <string>
#include <vector>

namespace {
struct Order {
  std::string customer;
  long cents;
  bool operator<(const Order &other) const { return cents < other.cents; }
};
}  // namespace

namespace shop {
struct Priced {
  virtual long price() const = 0;
};
struct Named {
  virtual std::string name() const = 0;
};
struct Book : Priced, Named {
  long cents;
  long price() const override;
  std::string name() const override;
  explicit operator unsigned long() const;
  long operator()(int copies) &&;
  template <typename T>
  [[gnu::noinline]] bool operator<(T limit) const {
    return cents < limit;
  }
};
long Book::price() const { return cents; }
std::string Book::name() const { return std::to_string(cents); }
Book::operator unsigned long() const { return cents * 2; }
long Book::operator()(int copies) && { return cents * copies; }

template <typename T>
[[gnu::noinline]] auto discount(T) -> long (*)(T) {
  return [](T cents) -> long { return cents / 2; };
}

long total(const std::vector<long> &amounts, const Book &book) {
  std::vector<Order> orders;
  for (long amount : amounts) {
    if (amount < 0) throw std::invalid_argument("amount");
    orders.push_back({std::to_string(amount % 7), amount});
  }
  std::stable_sort(orders.begin(), orders.end());
  std::map<std::string, long> totals;
  std::function<void(const Order &)> add = [&](const Order &order) {
    totals[order.customer] += discount(order.cents)(order.cents);
  };
  std::for_each(orders.begin(), orders.end(), add);
  return totals.size() + (book < 5);
}
}  // namespace shop

extern "C" [[gnu::visibility("default")]] long orders_entry(const std::vector<long> &amounts) {
  return shop::total(amounts, shop::Book());
}
