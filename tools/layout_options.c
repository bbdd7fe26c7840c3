#include "tools/layout_options.h"

#include "net/frame/layout.h"
#include "net/frame/text.h"
#include "tools/lines.h"
#include <stdlib.h>

gw_layout *layout_from_options(const layout_options *options)
{
    gw_error error;
    uint8_t key_bytes[GWI_KEY_LIMIT];
    gw_writer key = gw_writer_of(key_bytes, sizeof key_bytes);
    if (options->key && gwi_line_parse_body(gwi_text(options->key), false, &key, &error))
        exit(cli_fail(CLI_USAGE, "--hmac-key: %s", error.message));
    if (key.status)
        exit(cli_fail(CLI_USAGE, "--hmac-key can have up to %d bytes", GWI_KEY_LIMIT));
    gw_layout *layout = gw_layout_create(
        &(gw_layout_desc){.text = options->text, .key = options->key ? key.data : NULL, .key_size = key.size}, &error);
    if (!layout)
        exit(cli_fail(CLI_USAGE, "%s", error.message));
    return layout;
}

const uint32_t *commands_from(const cli_list *list, uint32_t *commands)
{
    for (size_t i = 0; i < list->count; i++) {
        gw_writer no_body = {0};
        if (gwi_line_parse(gwi_text(list->items[i]), false, &commands[i], &no_body, NULL) || no_body.status)
            exit(cli_fail(CLI_USAGE, "\"%s\" is not a decimal command", list->items[i]));
    }
    return commands;
}
