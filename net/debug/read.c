#include "base/error.h"
#include "base/system.h"
#include "net/debug/pcapng.h"
#include "net/debug/spool.h"
#include "net/frame/text.h"
#include <errno.h>
#include <stdlib.h>

static uint64_t take_number(gw_text *rest)
{
    gw_text digits = gwi_text_take(rest, ' ');
    uint64_t number = 0;
    for (size_t i = 0; i < digits.size; i++)
        number = number * 10 + gwi_digit(digits.data[i]);
    return number;
}

void gwi_ending_note_read(gwi_ending_note *note, gw_text text)
{
    gwi_report *report = &note->report;
    uint64_t reason = take_number(&text);
    note->reason = reason >= GW_CLOSE_LOCAL && reason <= GW_CLOSE_PROTOCOL ? (gw_close_reason)reason : GW_CLOSE_LOST;
    report->error.status = (gw_status)(take_number(&text) & 0xff);
    report->os_error = (int)(uint32_t)take_number(&text);
    report->websocket_code = (uint16_t)take_number(&text);
    note->unsent = (size_t)take_number(&text);
    gwi_text_printable(gwi_text_take(&text, ' '), report->peer.address, sizeof report->peer.address);
    gwi_text_printable(text, report->error.message, sizeof report->error.message);
}

static gw_text find_comment(gw_reader options)
{
    while (options.left) {
        uint16_t code = gw_read_u16le(&options), size = gw_read_u16le(&options);
        gw_text value = gw_read_text(&options, size);
        gw_read_bytes(&options, (4U - size % 4) % 4);
        if (code == GWI_COMMENT_OPTION)
            return value;
    }
    return gwi_text("");
}

// Sets the reader's status if the block is not whole.
static uint32_t take_block(gw_reader *file, gw_reader *body)
{
    uint32_t type = gw_read_u32le(file), size = gw_read_u32le(file);
    // After a power cut, a file can end in zeros.
    bool is_blank = !size && file->left && !*file->next && memcmp(file->next, file->next + 1, file->left - 1) == 0;
    if (!file->status && (size < 12 || size % 4))
        file->status = is_blank ? GW_ERROR_TRUNCATED : GW_ERROR_CORRUPT;
    gw_text bytes = gw_read_text(file, size - 12);
    if (gw_read_u32le(file) != size && !file->status)
        file->status = GW_ERROR_CORRUPT;
    *body = gw_reader_of(bytes.data, bytes.size);
    return type;
}

static gw_status check_head(gw_reader *file, unsigned *version, gw_error *error)
{
    gw_reader body;
    bool is_pcapng = take_block(file, &body) == GWI_SECTION_BLOCK && gw_read_u32le(&body) == GWI_BYTE_ORDER_MAGIC;
    gw_read_bytes(&body, 12);
    gw_text mark = find_comment(body);
    if (!is_pcapng || mark.size <= strlen(GWI_CAPTURE_MARK) ||
        memcmp(mark.data, GWI_CAPTURE_MARK, strlen(GWI_CAPTURE_MARK)) != 0)
        return GWI_FAIL(error, GW_ERROR_SYNTAX,
                        "this is not a capture made by gamewire; `gamewire replay --save` converts tcpdump's");
    gwi_text_take(&mark, ' ');
    gwi_text_take(&mark, ' ');
    uint64_t number = take_number(&mark);
    *version = number > 1 ? 2 : 1;
    if (number > GWI_CAPTURE_VERSION)
        return GWI_FAIL(error, GW_ERROR_UNSUPPORTED, "a newer gamewire than %s made this capture", gw_version());
    return GW_OK;
}

static gwi_happening find_happening(gw_text word, unsigned version)
{
    for (gwi_happening what = 0; what < (version > 1 ? GWI_HAPPENINGS : GWI_COUNTERS); what++)
        if (gwi_text_is(word, gwi_happening_word(what)))
            return what;
    return GWI_HAPPENINGS;
}

// Adds a segment to the moment, and returns whether that is whole. A moment's segments are joined where they lie.
static bool take_segment(gw_reader *block, unsigned version, gwi_moment *moment)
{
    gw_read_u32le(block);
    moment->unix_ns = (uint64_t)gw_read_u32le(block) << 32;
    moment->unix_ns |= gw_read_u32le(block);
    uint32_t size = gw_read_u32le(block);
    gw_read_bytes(block, 4 + 12);
    uint32_t from = gw_read_u32be(block), to = gw_read_u32be(block);
    uint16_t from_port = gw_read_u16be(block), to_port = gw_read_u16be(block);
    moment->port = from == GWI_SERVER_ADDRESS ? from_port : to_port;
    gw_read_bytes(block, 9);
    bool is_last = gw_read_u8(block) & GWI_TCP_PUSH;
    gw_read_bytes(block, 6);
    gw_text bytes = gw_read_text(block, (uint64_t)size - GWI_TCP_IP_SIZE);
    gw_read_bytes(block, (4U - size % 4) % 4);
    if (block->status)
        return false;
    moment->connection = (from == GWI_SERVER_ADDRESS ? to : from) - GWI_CLIENT_NETWORK;
    if (moment->bytes.data)
        memmove((char *)moment->bytes.data + moment->bytes.size, bytes.data, bytes.size);
    moment->bytes = (gw_text){moment->bytes.data ? moment->bytes.data : bytes.data, moment->bytes.size + bytes.size};
    moment->text = find_comment(*block);
    gw_text word = moment->text.size ? gwi_text_take(&moment->text, ' ') : moment->text;
    // Any other comment is a person's own.
    moment->what = from == GWI_SERVER_ADDRESS && moment->bytes.size ? GWI_RECEIVED : GWI_HAPPENINGS;
    gwi_happening named = word.size ? find_happening(word, version) : GWI_HAPPENINGS;
    if (moment->what != GWI_RECEIVED || named == GWI_UNDECODED)
        moment->what = named;
    if (moment->what == GWI_RECEIVED && !gwi_text_is(word, gwi_happening_word(GWI_BLANKED)))
        moment->text.size = 0;
    moment->number = take_number(&moment->text);
    moment->detail = (uint32_t)take_number(&moment->text);
    return is_last;
}

// Even a moment without bytes points to its place in the file.
static int compare_moments(const void *left, const void *right)
{
    const gwi_moment *a = left, *b = right;
    return a->connection != b->connection ? (a->connection < b->connection ? -1 : 1)
                                          : (a->bytes.data > b->bytes.data) - (a->bytes.data < b->bytes.data);
}

// Only a proxy or tcpdump mixes connections, and qsort takes memory of its own.
static void group_moments(gwi_moment *moments, size_t count)
{
    size_t in_order = 1;
    while (in_order < count && moments[in_order - 1].connection <= moments[in_order].connection)
        in_order++;
    if (in_order < count)
        qsort(moments, count, sizeof *moments, compare_moments);
}

// At least as many as there are.
static size_t count_moments(gw_reader file)
{
    size_t count = 0;
    for (gw_reader block; file.left && !file.status;)
        count += take_block(&file, &block) == GWI_PACKET_BLOCK && block.left >= GWI_TCP_IP_SIZE;
    return count;
}

gw_status gwi_capture_parse(gwi_capture *capture, gw_error *error)
{
    gw_reader file = gw_reader_of(capture->file.data, capture->file.size), block;
    gw_status status = check_head(&file, &capture->version, error);
    gwi_moment moment = {0};
    size_t count = 0;
    capture->list = gw_writer_from(capture->file.pool);
    gw_writer_reserve(&capture->list, status ? 0 : count_moments(file) * sizeof moment); // growing would copy it
    while (!status && file.left) {
        size_t offset = capture->file.size - file.left;
        bool is_packet = take_block(&file, &block) == GWI_PACKET_BLOCK && !file.status;
        if (is_packet && take_segment(&block, capture->version, &moment)) {
            count += moment.what != GWI_HAPPENINGS;
            gw_write_bytes(&capture->list, &moment, moment.what != GWI_HAPPENINGS ? sizeof moment : 0);
            moment = (gwi_moment){0};
        }
        if (file.status == GW_ERROR_CORRUPT || block.status)
            return GWI_FAIL(error, GW_ERROR_CORRUPT, "the capture's record at byte %zu is damaged", offset);
    }
    if (status || capture->list.status)
        return status ? status : GWI_FAIL_MEMORY(error);
    capture->was_cut |= file.status || moment.bytes.data;
    if (count) {
        group_moments((gwi_moment *)(void *)capture->list.data, count);
        capture->moments = (const gwi_moment *)(void *)capture->list.data;
        capture->end = capture->moments + count;
    }
    return GW_OK;
}

gw_status gwi_capture_load(gwi_capture *capture, const char *path, gw_buffer_pool *pool, gw_error *error)
{
    *capture = (gwi_capture){gw_writer_from(pool)};
    gwi_spools_settle();
    FILE *file = gwi_open_file(path, "rb");
    long size = file && fseek(file, 0, SEEK_END) == 0 ? ftell(file) : -1;
    gw_status status = GW_OK;
    uint8_t first[256];
    gw_reader head =
        gw_reader_of(first, size >= 0 && fseek(file, 0, SEEK_SET) == 0 ? fread(first, 1, sizeof first, file) : 0);
    bool is_foreign = head.left == sizeof first && memcmp(first, "\n\r\r\n", 4) != 0; // so its size does not matter
    size = is_foreign ? (long)head.left : size;
    uint8_t *bytes = size >= 0 && size <= GWI_CAPTURE_LIMIT ? gw_write_space(&capture->file, (size_t)size) : NULL;
    if (size < 0 || ferror(file) ||
        (bytes && (fseek(file, 0, SEEK_SET) != 0 || fread(bytes, 1, (size_t)size, file) != (size_t)size)))
        status = GWI_FAIL(error, errno == ENOENT ? GW_ERROR_NOT_FOUND : GW_ERROR_SYSTEM, "cannot read %s: %s", path,
                          gwi_os_error(errno).text);
    else if (size > GWI_CAPTURE_LIMIT)
        status = GWI_FAIL(error, GW_ERROR_TOO_LARGE, "%s is over the limit of 1 GiB for a capture", path);
    else if (!bytes)
        status = GWI_FAIL_MEMORY(error);
    if (file)
        fclose(file);
    gw_error problem;
    if (!status && gwi_capture_parse(capture, &problem))
        return GWI_FAIL(error, problem.status, "%s: %s", path, problem.message);
    return status;
}

void gwi_capture_release(gwi_capture *capture)
{
    gw_writer_release(&capture->file);
    gw_writer_release(&capture->list);
    capture->moments = capture->end = NULL;
}
