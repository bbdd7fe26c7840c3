// The input is a layout, a newline and a stream. The quick loops, given it whole, must agree with the general decoder,
// given it in pieces; and so must the second reading that the client makes at dispatch.
#include "base/crc.h"
#include "fuzz/fuzz.h"
#include "net/frame/codec.h"

typedef struct outcome {
    uint32_t digest;
    gw_status status;
} outcome;

static void check_skim(const gw_packet *packet, const uint8_t *end)
{
    gw_packet again;
    const uint8_t *frame = packet->body - packet->private_header_size;
    gwi_packet_skim(&again, packet->private_format, frame, (size_t)(end - frame));
    REQUIRE(again.body == packet->body && again.size == packet->size);
    REQUIRE(again.command == packet->command && again.request == packet->request);
}

static outcome decode(gw_layout *layout, const uint8_t *stream, size_t size, size_t piece)
{
    outcome seen = {0};
    gw_decoder *decoder = gw_decoder_create(&(gw_codec_desc){.layout = layout, .max_body_bytes = 70000}, NULL);
    for (size_t at = 0; at < size && !seen.status; at += piece) {
        REQUIRE(gw_decoder_feed(decoder, stream + at, GWI_MIN(piece, size - at)) == GW_OK);
        for (const gw_packet *packet; !(seen.status = gw_decoder_next(decoder, &packet, NULL)) && packet;) {
            REQUIRE(packet->size <= 70000);
            if (!decoder->rewritten)
                check_skim(packet, decoder->fed.data + decoder->fed.size);
            gwi_packet_free(gwi_packet_copy(packet, decoder->codec.desc.pool));
            uint64_t numbers[] = {packet->command, packet->request, packet->size};
            seen.digest = gwi_crc32(gwi_crc32(seen.digest, numbers, sizeof numbers), packet->body, packet->size);
        }
    }
    seen.status = seen.status ? seen.status : gw_decoder_finish(decoder, NULL);
    gw_decoder_destroy(decoder);
    return seen;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    char text[256] = "";
    const uint8_t *newline = memchr(data, '\n', GWI_MIN(size, sizeof text));
    if (!newline)
        return 0;
    size_t text_size = (size_t)(newline - data), stream_size = size - text_size - 1;
    gw_layout *layout = gw_layout_create(&(gw_layout_desc){memcpy(text, data, text_size)}, NULL);
    if (!layout)
        return 0;
    outcome quickly = decode(layout, newline + 1, stream_size, stream_size);
    layout->receive->quick.scan = NULL;
    outcome slowly = decode(layout, newline + 1, stream_size, 1 + size % 7);
    REQUIRE(quickly.digest == slowly.digest && quickly.status == slowly.status);
    gw_layout_release(layout);
    return 0;
}
