#include "base/text.h"
#include "tools/commands.h"
#include "tools/listening.h"
#include "tools/recording.h"
#include "tools/script_names.h"
#include "tools/words.h"
#include "tools/writer.h"
#include <gamewire/server.h>
#include <stdio.h>
#include <stdlib.h>

static void print_log(gw_log_level level, const char *message, void *verbose)
{
    if (level == GW_LOG_WARNING || *(bool *)verbose)
        fprintf(stderr, "%s\n", message);
}

static int serve_until_interrupted(const gw_server_desc *desc)
{
    console_hold_interrupts();
    gw_error error;
    gw_server *server = gw_server_create(desc, &error);
    if (!server) {
        bool mistyped = error.status == GW_ERROR_ARGUMENT || strncmp(error.message, "fault:", 6) == 0;
        return cli_fail(mistyped ? CLI_USAGE : CLI_FAILURE, "%s", error.message);
    }
    cli_listen_until_interrupted(gw_server_url(server));
    gw_server_destroy(server);
    return CLI_SUCCESS;
}

static void resolve_names(const catalog *all, gw_server_desc *desc, gw_writer *script, gw_writer *fault)
{
    gw_error error;
    if (desc->script && script_resolve(all, gwi_text(desc->script), script, &error))
        exit(cli_fail(CLI_FAILURE, "%s", error.message));
    if (desc->fault && script_resolve_action(all, NULL, gwi_text(desc->fault), fault, &error))
        exit(cli_fail(CLI_USAGE, "fault: %s", gwi_text_explain(gwi_text(desc->fault), &error)));
    desc->script = desc->script ? cli_string(script) : NULL;
    desc->fault = desc->fault ? cli_string(fault) : NULL;
}

static const char notes[] =
    "An echo keeps the packet's request and the game's own fields. --fault takes any action of a script.\n\n"
    "A script is a UTF-8 file of up to 64 MiB, in which a line that starts with # is a comment. Numbers\n"
    "are decimal, or hex after 0x. As a trigger, a command called Connect, Client or Any needs its\n"
    "capital. The action corrupt spoils a checksum or a constant; in a layout with neither, it writes ff\n"
    "bytes in the frame's place and closes.\n\n"
    "--replay gives the Nth client the Nth connection. It makes new frames, in the --layout or else in\n"
    "the recorded one, whose changes it follows. From that it leaves out the game's hooks, and a cipher\n"
    "or HMAC whose key is not given; if frames then have no end or no command, it uses the preset\n"
    "gamewire. It refuses a capture of format 1 that has hooks or a change of layout.\n";

int command_serve(int argc, char **argv)
{
    layout_options layout = {0};
    gw_tls_desc tls = {0};
    const char *script_path = NULL, *capture_path = NULL;
    bool broadcast = false, verbose = false;
    gw_server_desc desc = {.log = {print_log, &verbose}};
    const cli_option options[] = {
        MESSAGE_OPTIONS(layout),
        {"--listen", "HOST:PORT", "where to listen, also as a tls://, ws:// or wss:// URL (127.0.0.1:0)",
         .text = &desc.listen},
        {"--broadcast", NULL, "send each packet to every client, its sender too", .flag = &broadcast},
        {"--script", "FILE", "answer by its lines, such as \"on 100 reply 101 ok\"", .text = &script_path},
        {"--replay", "FILE", "act as the server in this capture", .text = &capture_path},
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
                               options,
                               notes};
    cli_parse(&syntax, argc, argv);
    if (broadcast + !!script_path + !!capture_path > 1)
        return cli_fail(CLI_USAGE,
                        "give one of --broadcast, --script and --replay; a script can say \"on any broadcast\"");
    if (desc.fault_after_packets && !desc.fault)
        return cli_fail(CLI_USAGE, "--fault-after needs --fault");
    if ((tls.key_file || tls.ca_file) && !tls.certificate_file)
        return cli_fail(CLI_USAGE, "--key and --ca need --cert");
    gw_error error;
    if (tls.certificate_file && !(desc.tls = gw_tls_create(&tls, &error)))
        return cli_fail(CLI_FAILURE, "%s", error.message);
    char *script = script_path ? cli_read_text(script_path) : NULL;
    desc.script = broadcast ? "on any broadcast" : script;
    gw_writer resolved_script = cli_writer(), resolved_fault = cli_writer();
    if (open_catalog(&layout))
        resolve_names(layout.catalog, &desc, &resolved_script, &resolved_fault);
    struct gwi_playback *playback = capture_path ? playback_from_capture(capture_path, &layout) : NULL;
    desc.private_playback = playback;
    desc.custom_layout = layout_from_options(&layout);
    desc.max_body_bytes = (size_t)layout.max_body_bytes;
    int code = serve_until_interrupted(&desc);
    gw_layout_release(desc.custom_layout);
    gw_tls_release(desc.tls);
    playback_destroy(playback);
    gw_writer_release(&resolved_script);
    gw_writer_release(&resolved_fault);
    free(script);
    return code;
}
