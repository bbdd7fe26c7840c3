// libpcap reads the file; this takes the link's own header off each packet.
#include "base/error.h"
#include "tools/capture/streams.h"
#include <pcap/pcap.h>

enum {
    VLAN_TAG = 0x8100
};

// -1 for a kind of link that we do not know.
static int link_header_size(int link, const uint8_t *bytes, size_t size)
{
    if (link == DLT_EN10MB)
        return size >= 14 && (bytes[12] << 8 | bytes[13]) == VLAN_TAG ? 18 : 14;
    if (link == DLT_LINUX_SLL || link == DLT_LINUX_SLL2)
        return link == DLT_LINUX_SLL ? 16 : 20;
    if (link == DLT_NULL || link == DLT_LOOP)
        return 4;
    return link == DLT_RAW || link == DLT_IPV4 || link == DLT_IPV6 ? 0 : -1;
}

static gw_status read_packets(pcap_t *file, streams *all, bool *was_cut, gw_error *error)
{
    struct pcap_pkthdr *about;
    const uint8_t *bytes;
    gw_status status = GW_OK;
    int result = 1, link = pcap_datalink(file);
    while (!status && (result = pcap_next_ex(file, &about, &bytes)) == 1) {
        gw_reader packet = gw_reader_of(bytes, about->caplen);
        int header_size = link_header_size(link, bytes, about->caplen);
        if (header_size < 0)
            return GWI_FAIL(error, GW_ERROR_UNSUPPORTED, "its link type, %s, is not one that gamewire reads",
                            pcap_datalink_val_to_description_or_dlt(link));
        gw_read_bytes(&packet, (size_t)header_size);
        status =
            streams_take(all, packet, (uint64_t)about->ts.tv_sec * 1000000000 + (uint64_t)about->ts.tv_usec, error);
    }
    *was_cut = result == PCAP_ERROR && feof(pcap_file(file));
    return result == PCAP_ERROR && !*was_cut ? GWI_FAIL(error, GW_ERROR_CORRUPT, "%s", pcap_geterr(file)) : status;
}

gw_status convert_tcpdump(const char *path, const layout_options *layout, uint16_t port, gwi_capture *capture,
                          gw_error *error)
{
    gw_writer *out = &capture->file;
    char problem[PCAP_ERRBUF_SIZE];
    pcap_t *file = pcap_open_offline_with_tstamp_precision(path, PCAP_TSTAMP_PRECISION_NANO, problem);
    if (!file)
        return GWI_FAIL(error, GW_ERROR_CORRUPT, "%s is not a capture: %s", path, problem);
    if (!layout->text) {
        pcap_close(file);
        return GWI_FAIL(error, GW_ERROR_ARGUMENT, "gamewire did not write %s, so it needs --layout", path);
    }
    streams all = {{layout_from_options(layout), false, (size_t)layout->max_body_bytes, out->pool}, port, out};
    gwi_capture_write_head(out);
    gw_status status = read_packets(file, &all, &capture->was_cut, error),
              ending = streams_end(&all, status ? NULL : error);
    status = status ? status : ending;
    if (!status && !all.count)
        status = GWI_FAIL(error, GW_ERROR_NOT_FOUND, "it has no TCP connection%s", port ? " to that port" : "");
    if (!status && out->status)
        status = GWI_FAIL_MEMORY(error);
    if (!status && all.fault.status)
        capture->has_faults = cli_fail(true, "%s; check --layout and --port", all.fault.message);
    gw_layout_release(all.codec.layout);
    pcap_close(file);
    return status ? GWI_FAIL(error, status, "%s: %s", path, error->message) : GW_OK;
}
