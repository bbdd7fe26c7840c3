// Makes a clip of a sound file.
#include "game/audio/clip.h"

#include "base/error.h"
#include "base/memory.h"
#include <string.h>

enum {
    MIN_SAMPLE_RATE = 1000,
};

static gw_status check_format(const gw_clip_desc *desc, const SF_INFO *info, gw_error *error)
{
    if (info->channels < 1 || info->channels > 2)
        return GWI_FAIL(error, GW_ERROR_UNSUPPORTED, "%s has %d channels; mix it down to mono or stereo", desc->name,
                        info->channels);
    if (info->samplerate < MIN_SAMPLE_RATE || info->samplerate > MAX_SAMPLE_RATE)
        return GWI_FAIL(error, GW_ERROR_UNSUPPORTED, "%s has a sample rate of %d Hz, which is not from %d to %d",
                        desc->name, info->samplerate, MIN_SAMPLE_RATE, MAX_SAMPLE_RATE);
    if (info->frames <= 0)
        return GWI_FAIL(error, GW_ERROR_TRUNCATED, "%s holds no samples", desc->name);
    if (info->frames > UINT32_MAX)
        return GWI_FAIL(error, GW_ERROR_TOO_LARGE, "%s states no length, or one of over 2^32 frames", desc->name);
    return GW_OK;
}

// Of a streamed clip only the end is decoded now, which proves the stated length.
static bool fill_clip(gw_clip *clip, gwi_decoder *decoder)
{
    if (!clip->info.streamed)
        return gwi_decoder_read(decoder, clip->data, (size_t)clip->info.frames);
    int16_t last[2];
    memcpy(clip->data, decoder->bytes, clip->size);
    return gwi_decoder_seek(decoder, clip->info.frames - 1) && gwi_decoder_read(decoder, last, 1);
}

static gw_clip *make_clip(const gw_clip_desc *desc, gwi_decoder *decoder, gw_error *error)
{
    gw_clip_info info = {(uint64_t)decoder->info.frames, (uint32_t)decoder->info.samplerate,
                         (uint32_t)decoder->info.channels};
    info.streamed = info.frames * 1000 > (uint64_t)desc->stream_above_ms * info.sample_rate;
    uint64_t size = info.streamed ? desc->size : info.frames * info.channels * sizeof(int16_t);
    if (size > desc->max_bytes) {
        gw_error_set(error, GW_ERROR_TOO_LARGE,
                     "%s decodes to %llu bytes, over the limit of %zu (max_bytes); lower stream_above_ms", desc->name,
                     (unsigned long long)size, desc->max_bytes);
        return NULL;
    }
    gw_clip *clip = gwi_create(&desc->allocator, sizeof *clip + (size_t)size, error);
    if (!clip)
        return NULL;
    atomic_init(&clip->holds, 1);
    clip->allocator = desc->allocator;
    clip->info = info;
    clip->size = (size_t)size;
    if (fill_clip(clip, decoder))
        return clip;
    gwi_clip_damaged(desc, error);
    gw_clip_release(clip);
    return NULL;
}

gw_clip *gw_clip_create_sized(size_t desc_size, const gw_clip_desc *given, gw_error *error)
{
    gw_clip_desc desc;
    if (gwi_desc_copy(&desc, sizeof desc, given, desc_size, error))
        return NULL;
    GWI_DEFAULT(desc.name, "the clip");
    GWI_DEFAULT(desc.stream_above_ms, 10000);
    GWI_DEFAULT(desc.max_bytes, (size_t)256 << 20);
    desc.max_bytes = GWI_MIN(desc.max_bytes, SIZE_MAX / 2);
    size_t start = 0, end = 0;
    if (gwi_clip_check_file(&desc, &start, &end, error))
        return NULL;
    desc.bytes = (const uint8_t *)desc.bytes + start;
    desc.size = end - start;
    gwi_decoder decoder;
    if (!gwi_decoder_open(&decoder, desc.bytes, desc.size)) {
        gwi_clip_damaged(&desc, error);
        return NULL;
    }
    gw_clip *clip = check_format(&desc, &decoder.info, error) ? NULL : make_clip(&desc, &decoder, error);
    gwi_decoder_close(&decoder);
    return clip;
}

gw_clip *gwi_clip_hold(gw_clip *clip)
{
    atomic_fetch_add(&clip->holds, 1);
    return clip;
}

void gw_clip_release(gw_clip *clip)
{
    if (clip && atomic_fetch_sub(&clip->holds, 1) == 1)
        gwi_release(&clip->allocator, clip, sizeof *clip + clip->size);
}

void gw_clip_get_info_sized(size_t info_size, const gw_clip *clip, gw_clip_info *info)
{
    gwi_desc_copy(info, info_size, clip ? &clip->info : NULL, sizeof *info, NULL);
}
