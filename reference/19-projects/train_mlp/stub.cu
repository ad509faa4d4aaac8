// Train a neural network. The lesson is in README.md.

// TODO: kernels for the forward pass, the loss, the backward pass and the step downhill.

extern "C" void train_mlp(const float *x, const int *labels, float *w1, float *b1, float *w2,
                          float *b2, float *losses, int n, int inputs, int hidden, int classes,
                          int batch, int steps, float rate)
{
    // TODO: allocate what lies between the layers.
    for (int step = 0; step < steps; step++) {
        // TODO: launch, and do not wait.
    }
    // TODO: free.
}
