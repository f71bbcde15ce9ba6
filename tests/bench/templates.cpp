// Keeps a C++ compiler busy for about 5 s. It is only compiled.
#include <deque>
#include <list>
#include <regex>
#include <string>

template <typename Text> bool matches(const Text &text)
{
    std::basic_regex<typename Text::value_type> pattern(text.begin(), text.end());
    return std::regex_match(text.begin(), text.end(), pattern) ||
           std::regex_search(text.begin(), text.end(), pattern);
}

template bool matches(const std::string &);
template bool matches(const std::wstring &);
template bool matches(const std::list<char> &);
template bool matches(const std::deque<char> &);
