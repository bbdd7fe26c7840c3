#include "bench/stalls/stalls.h"

#include <gamewire/audio.h>
#include <gamewire/body.h>

// A WAV file of noise: mono, 16 bits, 48 kHz.
static gw_clip *make_clip(uint32_t seconds)
{
    static const char format[] = "WAVEfmt \20\0\0\0\1\0\1\0\x80\xbb\0\0\0\x77\1\0\2\0\20\0data";
    static char bytes[4 << 20];
    uint32_t size = seconds * 96000;
    gw_writer file = gw_writer_of(bytes, sizeof bytes);
    gw_write_bytes(&file, "RIFF", 4);
    gw_write_u32le(&file, 36 + size);
    gw_write_bytes(&file, format, sizeof format - 1);
    gw_write_u32le(&file, size);
    gw_write_bytes(&file, filler, size);
    gw_clip *clip = gw_clip_create(&(gw_clip_desc){bytes, file.size}, &failure);
    CHECK(clip);
    return clip;
}

static void play(const char *scene, uint32_t voices, uint32_t seconds)
{
    static float samples[2 * 800];
    set_scene(scene);
    gw_audio *audio = gw_audio_create(&(gw_audio_desc){GW_AUDIO_LOOPBACK, .voices = voices}, &failure);
    CHECK(audio);
    gw_clip *clip = make_clip(seconds);
    TIME(CHECK(gw_audio_play_music(audio, clip, NULL, &failure)));
    for (int frame = 0; frame < 20; frame++) {
        gw_sound sound = 0;
        for (uint32_t i = 0; i < voices / 8; i++)
            TIME(CHECK((sound = gw_audio_play(audio, clip, NULL, &failure))));
        TIME(gw_audio_set_sound_volume_db(audio, sound, -6));
        TIME(gw_audio_set_sound_pitch(audio, sound, 2));
        TIME(gw_audio_set_sound_pan(audio, sound, 1));
        TIME(gw_audio_set_sound_position(audio, sound, (gw_audio_vector){1, 0, 0}));
        TIME(gw_audio_set_listener(audio, &(gw_audio_listener){.position = {0, 1, 0}}));
        TIME(gw_audio_set_volume(audio, GW_AUDIO_MASTER, 0.5F));
        TIME(gw_audio_set_muted(audio, GW_AUDIO_MUSIC, frame % 2));
        TIME(gw_audio_set_paused(audio, GW_AUDIO_MUSIC, frame % 2));
        TIME(gw_audio_is_playing(audio, sound));
        TIME(gw_audio_stop(audio, sound, 10));
        TIME(gw_audio_update(audio, FRAME_US));
        TIME(gw_audio_get_stats(audio));
        TIME(gw_audio_get_bus(audio, GW_AUDIO_MUSIC));
        TIME(CHECK(!gw_audio_check_output(audio, &failure)));
        TIME(gw_clip_get_info(clip));
        CHECK(!gw_audio_render(audio, samples, 800)); // the audio thread's work
    }
    TIME(gw_audio_stop_bus(audio, GW_AUDIO_MASTER, 0));
    TIME(gw_clip_release(clip));
    gw_audio_destroy(audio);
}

void run_audio(void)
{
    play("32 voices, a clip of 1 s", 32, 1);
    play("256 voices, a streamed clip", 256, 30);
}
