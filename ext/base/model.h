/* The names of the sentence model, which the extension reads and `reflect model` fetches. */
#pragma once

#define EMBED_MODEL_NAME "all-MiniLM-L6-v2"
#define EMBED_WEIGHTS_FILE "model.safetensors"
#define EMBED_VOCABULARY_FILE "vocab.txt"
