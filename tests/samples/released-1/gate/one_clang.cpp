#define TWICE(x) x x
#define OFTEN(x) TWICE(TWICE(TWICE(TWICE(TWICE(TWICE(TWICE(x)))))))
constexpr unsigned mix(unsigned n) { unsigned h = 1; while (n--) h = h * 31 + n; return h; }
extern constexpr unsigned table = mix(20000);
template <int D, int I> struct Fan { static const int n = Fan<D - 1, 2 * I>::n + Fan<D - 1, 2 * I + 1>::n; };
template <int I> struct Fan<0, I> { static const int n = 1; };
template <int N> int scaled(int *a, int n) { OFTEN(if (a[n & N] > n) n += a[n] / N;) return n; }
int all(int *a) { return scaled<3>(a, Fan<9, 1>::n) + scaled<5>(a, 1); }
