// The manager's life, its output and its callbacks.
#include "game/audio/manager.h"

#include "base/memory.h"
#include <string.h>

enum {
    MAX_VOICES = 1024,
    MAX_CALLBACKS = 1 << 20,
    MIN_OUTPUT_RATE = 8000,
};

static gw_status complete_desc(gw_audio_desc *desc, gw_error *error)
{
    GWI_DEFAULT(desc->sample_rate, 48000);
    GWI_DEFAULT(desc->voices, 32);
    GWI_DEFAULT(desc->max_callbacks, 2048);
    desc->near_distance = gwi_or_default(desc->near_distance, 1);
    desc->far_distance = gwi_or_default(desc->far_distance, desc->near_distance * 100);
    if ((unsigned)desc->output > GW_AUDIO_SILENT)
        return GWI_FAIL(error, GW_ERROR_ARGUMENT, "output is %d, which is no gw_audio_output", (int)desc->output);
    if (desc->sample_rate < MIN_OUTPUT_RATE || desc->sample_rate > MAX_SAMPLE_RATE)
        return GWI_FAIL(error, GW_ERROR_ARGUMENT, "sample_rate must be from %d to %d", MIN_OUTPUT_RATE,
                        MAX_SAMPLE_RATE);
    if (desc->voices > MAX_VOICES || desc->max_callbacks > MAX_CALLBACKS)
        return GWI_FAIL(error, GW_ERROR_ARGUMENT, "voices can be at most %d, and max_callbacks at most %d", MAX_VOICES,
                        MAX_CALLBACKS);
    return gwi_check_distances(desc->near_distance, desc->far_distance, error);
}

static void free_audio(gw_audio *audio)
{
    const gw_allocator *allocator = &audio->desc.allocator;
    gwi_feeder_destroy(&audio->feeder, allocator);
    gw_pool_destroy(audio->sounds);
    gwi_release(allocator, audio->voices, audio->feeder.count * sizeof(sound *));
    gwi_release(allocator, audio, sizeof *audio);
}

static bool allocate_voices(gw_audio *audio)
{
    const gw_allocator *allocator = &audio->desc.allocator;
    size_t count = MUSIC_VOICES + audio->desc.voices;
    size_t sounds = count + audio->desc.max_callbacks + 1; // a newcomer is made before another gives way
    audio->voices = gwi_allocate_zeroed(allocator, count * sizeof(sound *));
    audio->sounds = gw_pool_create(
        &(gw_pool_desc){.object_size = sizeof(sound), .initial_count = sounds, .allocator = *allocator}, NULL);
    return gwi_feeder_init(&audio->feeder, count, allocator) && audio->voices && audio->sounds;
}

gw_audio *gw_audio_create_sized(size_t desc_size, const gw_audio_desc *given, gw_error *error)
{
    gw_audio_desc desc;
    if (gwi_desc_copy(&desc, sizeof desc, given, desc_size, error) || complete_desc(&desc, error))
        return NULL;
    gw_audio *audio = gwi_create(&desc.allocator, sizeof *audio, error);
    if (!audio)
        return NULL;
    audio->desc = desc;
    gwi_list_init(&audio->ended);
    gwi_list_init(&audio->due);
    if (!allocate_voices(audio)) {
        free_audio(audio);
        (void)GWI_FAIL_MEMORY(error);
        return NULL;
    }
    for (size_t i = 0; i < BUS_COUNT; i++)
        audio->feeder.scene.buses[i].volume = 1;
    gw_audio_set_listener(audio, &(gw_audio_listener){0});
    audio->feeder.loopback_rate = desc.output == GW_AUDIO_LOOPBACK ? desc.sample_rate : 0;
    if (desc.output == GW_AUDIO_SILENT)
        gw_error_set(&audio->silence, GW_ERROR_STATE, "the output is GW_AUDIO_SILENT");
    else
        audio->must_tell = gwi_feeder_open(&audio->feeder, desc.device, &audio->silence) != GW_OK;
    return audio;
}

static void call_due(gw_audio *audio)
{
    for (gwi_link *link; (link = gwi_list_take(&audio->due));) {
        sound *each = GWI_OWNER(link, sound, link), ended = *each;
        gw_sound handle = gw_pool_handle(audio->sounds, each);
        gw_pool_release(audio->sounds, each);
        audio->callbacks--;
        ended.on_done(audio, handle, ended.reason, ended.user);
    }
}

void gw_audio_destroy(gw_audio *audio)
{
    if (!audio || audio->destroyed)
        return;
    audio->destroyed = true;
    gw_audio_stop_bus(audio, GW_AUDIO_MASTER, 0);
    gwi_list_move(&audio->due, &audio->ended);
    call_due(audio);
    if (!audio->updating)
        free_audio(audio);
}

// What a callback ends goes to `ended`, not `due`, so that one which plays and stops cannot keep the update going.
static void find_due(gw_audio *audio, uint32_t elapsed_us)
{
    for (gwi_link *link = audio->ended.next, *next; link != &audio->ended; link = next) {
        sound *each = GWI_OWNER(link, sound, link);
        next = link->next;
        if (!gwi_scene_pauses(&audio->feeder.scene, &each->order))
            each->done_delay_us -= GWI_MIN(each->done_delay_us, elapsed_us);
        if (!each->done_delay_us) {
            gwi_list_remove(link);
            gwi_list_append(&audio->due, link);
        }
    }
}

static void notice_loss(gw_audio *audio)
{
    if (!atomic_load(&audio->feeder.lost))
        return;
    gwi_feeder_close(&audio->feeder);
    gw_error_set(&audio->silence, GW_ERROR_SYSTEM, "the sound device was disconnected");
    audio->must_tell = true;
}

void gw_audio_update(gw_audio *audio, uint32_t elapsed_us)
{
    if (audio->updating || audio->destroyed)
        return;
    audio->updating = true;
    notice_loss(audio);
    if (audio->silence.status)
        gwi_feeder_tick(&audio->feeder, elapsed_us / 1e6);
    // This frame's time counts only towards the delays of sounds that had ended before it.
    find_due(audio, elapsed_us);
    for (size_t i = 0; i < audio->feeder.count; i++)
        gwi_sound_follow(audio->voices[i]);
    gwi_sounds_sync(audio);
    find_due(audio, 0);
    if (audio->must_tell && audio->desc.on_silent) {
        gw_error why = audio->silence;
        audio->must_tell = false;
        audio->desc.on_silent(audio, &why, audio->desc.user);
    }
    call_due(audio);
    audio->updating = false;
    if (audio->destroyed)
        free_audio(audio);
}

gw_status gw_audio_check_output(const gw_audio *audio, gw_error *error)
{
    if (error && audio->silence.status)
        *error = audio->silence;
    return audio->silence.status;
}

const char *gw_audio_devices(void)
{
    const char *names = alcGetString(NULL, ALC_ALL_DEVICES_SPECIFIER);
    return names ? names : "";
}

static bool is_listed(const char *device)
{
    const char *name = gw_audio_devices();
    while (*name && strcmp(name, device) != 0)
        name += strlen(name) + 1;
    return *name;
}

gw_status gw_audio_reopen(gw_audio *audio, const char *device, gw_error *error)
{
    if (audio->desc.output != GW_AUDIO_DEVICE)
        return GWI_FAIL(error, GW_ERROR_STATE, "only the output GW_AUDIO_DEVICE can be reopened");
    if (device && !audio->silence.status && !is_listed(device))
        return GWI_FAIL(error, GW_ERROR_NOT_FOUND, "there is no sound device \"%s\"", device);
    gwi_feeder_close(&audio->feeder);
    audio->must_tell = false;
    audio->silence.status = gwi_feeder_open(&audio->feeder, device, &audio->silence);
    return gw_audio_check_output(audio, error);
}

gw_status gw_audio_render(gw_audio *audio, float *samples, size_t frames)
{
    if (audio->desc.output != GW_AUDIO_LOOPBACK || audio->silence.status) {
        memset(samples, 0, frames * 2 * sizeof *samples);
        return GW_ERROR_STATE;
    }
    gwi_feeder_render(&audio->feeder, samples, frames);
    return GW_OK;
}

void gw_audio_get_stats_sized(size_t stats_size, const gw_audio *audio, gw_audio_stats *out)
{
    gw_audio_stats stats = {.displaced = audio->displaced, .underruns = atomic_load(&audio->feeder.underruns)};
    for (size_t i = 0; i < audio->feeder.count; i++)
        *(i < MUSIC_VOICES ? &stats.music : &stats.effects) += audio->voices[i] != NULL;
    gwi_desc_copy(out, stats_size, &stats, sizeof stats, NULL);
}
