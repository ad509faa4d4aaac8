#include <stdint.h>

enum { WORDS = 4 };

static void ptx_carry_chain(const unsigned *a, const unsigned *b, unsigned *sums, unsigned *carries,
                            int n)
{
    for (int i = 0; i < n; i++) {
        uint64_t carry = 0;
        for (int word = i * WORDS; word < (i + 1) * WORDS; word++) {
            uint64_t sum = carry + a[word] + b[word];
            sums[word] = (unsigned)sum;
            carry = sum >> 32;
        }
        carries[i] = (unsigned)carry;
    }
}
