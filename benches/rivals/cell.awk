# Converts field number `field` of each line after the first, which is printed if `header` is set.
BEGIN { FS = OFS = ","; alphabet = "ABCDEFGHIJKLMNOPQRSTUVWXYZ" }
NR == 1 { if (header) print; next }
NF == 0 { print; next }
{
    cell = $field
    if (cell ~ /^R[0-9]+C/) {
        mark = index(cell, "C")
        letters = ""
        for (column = substr(cell, mark + 1) + 0; column > 0; column = int((column - 1) / 26))
            letters = substr(alphabet, (column - 1) % 26 + 1, 1) letters
        $field = letters substr(cell, 2, mark - 2)
    } else {
        column = 0
        for (at = 1; (value = index(alphabet, substr(cell, at, 1))) > 0; at++)
            column = column * 26 + value
        $field = "R" substr(cell, at) "C" column
    }
    print
}
