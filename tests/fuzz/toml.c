/* Any bytes as a reflect.toml. A file that is refused must leave the config as it was. */
#include "config/config.h"

#include <stdlib.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    struct span text = {(const char *)data, size};
    struct config config;
    struct error error;
    int code = config_init(&config, &error);
    for (int source = CONFIG_FROM_PROJECT; code == SQLITE_OK && source >= 0; source--) {
        struct config before = config;
        code = config_apply(&config, text, "fuzz.toml", (enum config_source)source, &error);
        bool has_changed = config.evaluators != before.evaluators ||
                           config.patterns != before.patterns ||
                           config.storage_path != before.storage_path;
        bool oversteps = source == CONFIG_FROM_PROJECT && (config.allow_commands || config.model);
        if ((code != SQLITE_OK && has_changed) || oversteps) {
            abort();
        }
    }
    config_free(&config);
    return 0;
}
