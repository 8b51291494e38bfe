// A contest entry in C++, with the two usual lines that make iostream faster.
#include <iostream>
#include <string>

int main() {
    std::ios::sync_with_stdio(false);
    std::cin.tie(nullptr);
    long count = 0;
    std::cin >> count;
    for (std::string cell; count-- > 0 && std::cin >> cell;) {
        const auto digits = cell.find_first_of("0123456789");
        const auto mark = cell.find('C', digits);
        if (mark == std::string::npos) {
            long column = 0;
            for (char letter : cell.substr(0, digits)) column = column * 26 + (letter - '@');
            std::cout << 'R' << cell.substr(digits) << 'C' << column << '\n';
        } else {
            std::string letters;
            for (long column = std::stol(cell.substr(mark + 1)); column > 0; column = (column - 1) / 26)
                letters.insert(letters.begin(), static_cast<char>('A' + (column - 1) % 26));
            std::cout << letters << cell.substr(1, mark - 1) << '\n';
        }
    }
}
