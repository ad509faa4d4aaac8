// The program that `warpschool generate` builds around your gpt2(): it uploads the weights, feeds
// in the prompt, and then feeds each chosen token back.
//
// Its arguments are a checkpoint, a temperature and a plan. The plan is a file of integers: the
// sizes, where each tensor lies in the checkpoint, the prompt's tokens, and each token's bytes.

#include "gpt2.h"

#include <algorithm>
#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <random>
#include <vector>

extern "C" void gpt2(const float *weights, float *cache, float *scratch, float *logits, int token,
                     int position, int layers, int width, int vocabulary);

static void require(bool holds, const char *trouble)
{
    if (!holds) {
        fprintf(stderr, "generate: %s\n", trouble);
        exit(EXIT_FAILURE);
    }
}

static void check(cudaError_t error)
{
    require(error == cudaSuccess, cudaGetErrorString(error));
}

static long read_number(FILE *plan)
{
    long number = 0;
    require(fscanf(plan, "%ld", &number) == 1, "the plan is cut short");
    return number;
}

static std::vector<long> read_list(FILE *plan)
{
    std::vector<long> list(read_number(plan));
    for (long &number : list)
        number = read_number(plan);
    return list;
}

static float *allocate(size_t floats)
{
    float *memory;
    check(cudaMalloc(&memory, floats * sizeof(float)));
    return memory;
}

// The tensors are pairs of an offset in bytes and a length in floats, in the order of gpt2.h.
static void upload(float *weights, FILE *checkpoint, const std::vector<long> &tensors)
{
    std::vector<float> piece(1 << 22);
    for (size_t i = 0; i < tensors.size(); i += 2) {
        fseek(checkpoint, tensors[i], SEEK_SET);
        for (size_t left = tensors[i + 1], count; left > 0; left -= count, weights += count) {
            count = fread(piece.data(), sizeof(float), std::min(left, piece.size()), checkpoint);
            require(count > 0, "the checkpoint is cut short");
            check(cudaMemcpy(weights, piece.data(), count * sizeof(float), cudaMemcpyHostToDevice));
        }
    }
}

// At a temperature of 0, the likeliest token. Otherwise a draw from softmax(logits / temperature).
static int choose(std::vector<float> &logits, float temperature, std::mt19937 &random)
{
    int best = std::max_element(logits.begin(), logits.end()) - logits.begin();
    if (temperature == 0)
        return best;
    float largest = logits[best];
    for (float &logit : logits)
        logit = expf((logit - largest) / temperature);
    return std::discrete_distribution<int>(logits.begin(), logits.end())(random);
}

int main(int argc, char **argv)
{
    require(argc == 4, "run it with `warpschool generate`");
    FILE *checkpoint = fopen(argv[1], "rb"), *plan = fopen(argv[3], "r");
    require(checkpoint && plan, "cannot open the checkpoint or the plan");
    float temperature = strtof(argv[2], nullptr);
    int layers = read_number(plan), width = read_number(plan), vocabulary = read_number(plan);
    int end_of_text = read_number(plan), most = read_number(plan);
    std::mt19937 random(read_number(plan));
    std::vector<long> tensors = read_list(plan), text = read_list(plan);
    std::vector<std::vector<long>> spellings(vocabulary);
    for (auto &spelling : spellings)
        spelling = read_list(plan);

    size_t length = text.size() + most;
    float *weights = allocate(layers * layer_floats(width) + (2L + CONTEXT + vocabulary) * width);
    float *cache = allocate(length * layers * 2 * width);
    float *scratch = allocate(SCRATCH_FLOATS), *device_logits = allocate(vocabulary);
    upload(weights, checkpoint, tensors);

    std::vector<float> logits(vocabulary);
    for (size_t position = 0; position < text.size(); position++) {
        for (long byte : spellings[text[position]])
            putchar(byte);
        fflush(stdout);
        if (position + 1 == length)
            break;
        gpt2(weights, cache, scratch, device_logits, text[position], position, layers, width,
             vocabulary);
        check(cudaGetLastError());
        check(cudaMemcpy(logits.data(), device_logits, vocabulary * sizeof(float),
                         cudaMemcpyDeviceToHost));
        if (position + 1 < text.size())
            continue; // the prompt already says what comes next
        int next = choose(logits, temperature, random);
        if (next != end_of_text)
            text.push_back(next);
    }
    putchar('\n');
    return 0;
}
