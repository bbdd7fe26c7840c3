#include "base/system.h"
#include "tools/commands.h"
#include "tools/layout_options.h"
#include <errno.h>
#include <gamewire/server.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>

enum {
    SCRIPT_LIMIT = 64 << 20
};

// Exits if it cannot.
static char *read_script(const char *path)
{
    FILE *file = fopen(path, "rb");
    char *text = file ? malloc(SCRIPT_LIMIT + 1) : NULL; // only the pages that are filled cost memory
    size_t size = text ? fread(text, 1, SCRIPT_LIMIT + 1, file) : 0;
    if (!text || ferror(file))
        exit(cli_fail(CLI_FAILURE, "cannot read %s: %s", path, gwi_os_error(errno).text));
    fclose(file);
    if (size > SCRIPT_LIMIT)
        exit(cli_fail(CLI_FAILURE, "%s is over the limit of 64 MiB for a script", path));
    if (memchr(text, 0, size))
        exit(cli_fail(CLI_FAILURE, "%s has NUL bytes, so it may be UTF-16; save it as UTF-8", path));
    text[size] = 0;
    return text;
}

static void print_log(gw_log_level level, const char *message, void *verbose)
{
    if (level == GW_LOG_WARNING || *(bool *)verbose)
        fprintf(stderr, "%s\n", message);
}

static int serve_until_interrupted(const gw_server_desc *desc)
{
    sigset_t stop;
    sigemptyset(&stop);
    sigaddset(&stop, SIGINT);
    sigaddset(&stop, SIGTERM);
    sigprocmask(SIG_BLOCK, &stop, NULL);
    gw_error error;
    gw_server *server = gw_server_create(desc, &error);
    if (!server) {
        bool mistyped = error.status == GW_ERROR_ARGUMENT || strncmp(error.message, "fault:", 6) == 0;
        return cli_fail(mistyped ? CLI_USAGE : CLI_FAILURE, "%s", error.message);
    }
    printf("listening on %s\n", gw_server_url(server));
    fflush(stdout);
    int received;
    sigwait(&stop, &received);
    gw_server_destroy(server);
    return CLI_SUCCESS;
}

int command_serve(int argc, char **argv)
{
    layout_options layout = {0};
    gw_tls_desc tls = {0};
    const char *script_path = NULL;
    bool broadcast = false, verbose = false;
    gw_server_desc desc = {.log = {print_log, &verbose}};
    const cli_option options[] = {
        LAYOUT_OPTIONS(layout),
        {"--listen", "HOST:PORT", "where to listen, also as a tls://, ws:// or wss:// URL (127.0.0.1:0)",
         .text = &desc.listen},
        {"--broadcast", NULL, "send each packet to every client, its sender too", .flag = &broadcast},
        {"--script", "FILE", "answer by its lines, such as \"on 100 reply 101 ok\"", .text = &script_path},
        {"--fault", "ACTION", "trickle, corrupt, stall, \"stall MS\", half-close, close or reset", .text = &desc.fault},
        {"--fault-after", "N", "answer N packets of each client before the fault (0)",
         .number = &desc.fault_after_packets},
        {"--cert", "FILE", "the server's certificate, in PEM", .text = &tls.certificate_file},
        {"--key", "FILE", "its private key, if it is not in that file", .text = &tls.key_file},
        {"--ca", "FILE", "ask clients for a certificate from this CA", .text = &tls.ca_file},
        {"--text", NULL, "send WebSocket messages as text", .flag = &desc.websocket_text},
        {"--verbose", NULL, "report clients as they come and go", .flag = &verbose},
        {0},
    };
    const cli_syntax syntax = {"gamewire serve",
                               "",
                               "A test server. It echoes each packet unless told otherwise, until it is interrupted.",
                               0,
                               0,
                               options};
    cli_parse(&syntax, argc, argv);
    if (broadcast && script_path)
        return cli_fail(CLI_USAGE, "give --broadcast or --script; a script can say \"on any broadcast\"");
    if (desc.fault_after_packets && !desc.fault)
        return cli_fail(CLI_USAGE, "--fault-after needs --fault");
    gw_error error;
    if (tls.certificate_file && !(desc.tls = gw_tls_create(&tls, &error)))
        return cli_fail(CLI_FAILURE, "%s", error.message);
    desc.custom_layout = layout_from_options(&layout);
    desc.max_body_bytes = (size_t)layout.max_body_bytes;
    char *script = script_path ? read_script(script_path) : NULL;
    desc.script = broadcast ? "on any broadcast" : script;
    int code = serve_until_interrupted(&desc);
    gw_layout_release(desc.custom_layout);
    gw_tls_release(desc.tls);
    free(script);
    return code;
}
