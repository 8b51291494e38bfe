/* Tuned scalar C: block reads and writes, one pass, no allocation, and no checks of its input.
   With -DSPELLED=1 it also reads `$`, small letters, ranges and sheet prefixes. */
#include <stdio.h>
#include <string.h>

enum { BLOCK = 1 << 16, SLACK = 64 };
static char in[BLOCK + SLACK], out[3 * BLOCK + SLACK];

/* Fields are copied 16 bytes at a time, and the next one overwrites the excess. */
static inline char *put(char *to, const char *from, const char *end) {
    memcpy(to, from, 16);
    return to + (end - from);
}

static inline int is_digit(char c) { return (unsigned char)(c - '0') < 10; }

static char *convert(const char *at, const char *end, char *to) {
    char spelt[32] = {0}, *const spelt_end = spelt + 16;
    while (at < end) {
        const char *start = at;
        unsigned column = 0;
        at += SPELLED && *at == '$';
        while (*at >= 'A') column = column * 26 + (*at++ & 31u);
        at += SPELLED && *at == '$';
        const char *row = at;
        while (is_digit(*at)) at++;
        const char *row_end = at;
        const int is_r1c1 = *at == 'C' || (SPELLED && *at == 'c');
        if (is_r1c1)
            for (column = 0; is_digit(*++at);) column = column * 10 + (unsigned)(*at - '0');
        const char after = SPELLED ? *at : '\n';
        if (after != '\n' && after != ':') { /* It was a sheet's name. */
            if (!(at = memchr(at, '!', (size_t)(end - at)))) break;
            for (at++; at - start > 16; start += 16) to = put(to, start, start + 16);
            to = put(to, start, at);
            continue;
        }
        char *first = spelt_end;
        if (is_r1c1) {
            for (; column > 0; column = (column - 1) / 26) *--first = (char)('A' + (column - 1) % 26);
            to = put(put(to, first, spelt_end), row, row_end);
        } else {
            for (; column > 0; column /= 10) *--first = (char)('0' + column % 10);
            *--first = 'C';
            *to++ = 'R';
            to = put(put(to, row, row_end), first, spelt_end);
        }
        *to++ = after;
        at++;
    }
    return to;
}

int main(void) {
    if (!fgets(in, BLOCK, stdin)) return 1; /* the count line */
    for (size_t kept = 0, got; (got = fread(in + kept, 1, BLOCK - kept, stdin)) > 0;) {
        size_t filled = kept + got, whole = filled;
        while (whole > 0 && in[whole - 1] != '\n') whole--;
        fwrite(out, 1, (size_t)(convert(in, in + whole, out) - out), stdout);
        kept = filled - whole;
        memmove(in, in + whole, kept);
    }
    return fflush(stdout) != 0;
}
