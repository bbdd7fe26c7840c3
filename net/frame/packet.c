// A decoded packet has its frame's header right before its body, and the trailer right after.
#include "net/frame/codec.h"

// The frame has been checked, so its fields cannot run past its end.
static gw_reader reader_at(const gw_packet *packet, size_t index)
{
    const gwi_format *format = packet->private_format;
    gw_reader reader = gw_reader_of(packet->body - packet->private_header_size, SIZE_MAX);
    for (size_t i = 0; i < index; i++) {
        if (i == format->body)
            gw_read_bytes(&reader, packet->size);
        else
            gwi_field_read(&format->fields[i], &reader);
    }
    return reader;
}

gw_status gw_packet_field(const gw_packet *packet, const char *name, gw_field *field)
{
    const gwi_field *found = gwi_format_find(packet->private_format, name);
    *field = (gw_field){.name = name};
    if (!found)
        return GW_ERROR_NOT_FOUND;
    gw_reader reader = reader_at(packet, (size_t)(found - packet->private_format->fields));
    if (found->type == GWI_BYTES) {
        field->bytes = reader.next;
        field->size = found->source == GWI_BODY ? packet->size : found->width;
    }
    field->number = gwi_field_read(found, &reader);
    return GW_OK;
}

size_t gwi_packet_skim(gw_packet *packet, const gwi_format *format, const uint8_t *frame, size_t size)
{
    gw_reader reader = gw_reader_of(frame, size);
    gwi_offsets offsets;
    uint64_t length = size;
    *packet = (gw_packet){.private_format = format};
    for (size_t i = 0; i < format->count; i++) {
        const gwi_field *field = &format->fields[i];
        offsets.of[i] = (uint16_t)(reader.next - frame);
        uint64_t number = gwi_field_read(field, &reader);
        if (field->source == GWI_BODY) {
            packet->private_header_size = offsets.of[i];
            packet->size = (size_t)(length - (uint64_t)gwi_length_overhead(format, &offsets));
            packet->body = gw_read_bytes(&reader, packet->size);
        }
        length = field == format->length ? number : length;
        packet->command = field == format->command ? (uint32_t)number : packet->command;
        packet->request = field == format->request ? number : packet->request;
    }
    return size - reader.left;
}

gw_packet *gwi_packet_copy(const gw_packet *packet, gw_buffer_pool *pool)
{
    const uint8_t *frame = packet->body - packet->private_header_size;
    size_t size = (size_t)(reader_at(packet, packet->private_format->count).next - frame);
    gw_packet *copy = gw_buffer_acquire(pool, sizeof *copy + size);
    if (!copy)
        return NULL;
    *copy = *packet;
    copy->body = (uint8_t *)memcpy(copy + 1, frame, size) + packet->private_header_size;
    gwi_layout_retain(packet->private_format->layout);
    return copy;
}

void gwi_packet_free(gw_packet *packet)
{
    if (packet)
        gw_layout_release(packet->private_format->layout);
    gw_buffer_release(packet);
}
