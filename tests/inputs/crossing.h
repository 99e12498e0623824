// The parser looks one token ahead. So the include begins while the first template is still open,
// and this file ends while the second is.
template <class T> T before_include(T value) {
    return value;
}
#include <map>
template <class T> T from_header(T value) {
    return value;
}
