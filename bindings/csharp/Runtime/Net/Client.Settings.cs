#nullable enable
using System.Collections.Generic;
using static Gamewire.Native;

namespace Gamewire
{
    public sealed unsafe partial class Client
    {
        /// <summary>Holds from now on, for later connections too. Null stops heartbeats.</summary>
        public void SetHeartbeat(Heartbeat? heartbeat)
        {
            using var scratch = new Scratch(stackalloc long[Scratch.Words]);
            gw_heartbeat_desc desc = heartbeat?.ToNative(scratch) ?? default;
            gw_heartbeat_desc* given = heartbeat == null ? null : &desc;
            gw_error error;
            lock (gameThread)
                Check(gw_client_set_heartbeat_sized((nuint)sizeof(gw_heartbeat_desc), Handle, given, &error), &error);
        }

        /// <summary>While it holds, and at most until the connection ends, no heartbeat goes out. It is for a change of
        /// key that the game starts itself.</summary>
        public void HoldHeartbeats(bool holds = true)
        {
            lock (gameThread)
                gw_client_hold_heartbeats(Handle, Flag(holds));
        }

        /// <summary>The app goes to the background: timeouts stop counting and no retry starts.</summary>
        public void Suspend() => gw_client_suspend(Handle);

        /// <summary>It is back: an open connection is probed at once, and an attempt that waits starts now.</summary>
        public void Resume() => gw_client_resume(Handle);

        /// <summary>Like <see cref="Resume"/>, and an attempt that is still connecting dials again.</summary>
        public void NetworkChanged() => gw_client_network_changed(Handle);

        /// <summary>Replaces the extra lines of later WebSocket handshakes, such as "Authorization: Bearer
        /// x".</summary>
        public void SetHeaders(params string[] lines)
        {
            using var scratch = new Scratch(stackalloc long[Scratch.Words]);
            gw_error error;
            lock (gameThread)
                Check(gw_client_set_headers(Handle, scratch.Texts(lines), &error), &error);
        }

        /// <summary>Decoding waits after each packet of this command until its handler has returned. Up to
        /// 16.</summary>
        public void SetBarrier(uint command, bool isBarrier = true)
        {
            lock (gameThread)
                GamewireException.Check(gw_client_set_barrier(Handle, command, Flag(isBarrier)), "barriers");
        }

        /// <summary>For the rest of this connection, later sends and frames not yet decoded use this layout. Call it
        /// from a barrier's handler, or while the server is waiting for us.</summary>
        public void SetLayout(Layout layout)
        {
            lock (gameThread)
            {
                ClientHandle client = Handle;
                gw_layout* native = layout.Create(client);
                try
                {
                    gw_error error;
                    Check(gw_client_set_layout(client, native, &error), &error);
                }
                finally
                {
                    gw_layout_release(native);
                }
            }
        }

        /// <summary>Simulates a bad network from now on. Null makes it good again.</summary>
        public void SimulateNetwork(BadNetwork? network)
        {
            using var scratch = new Scratch(stackalloc long[Scratch.Words]);
            gw_network_desc desc = network?.ToNative(scratch) ?? default;
            gw_network_desc* given = network == null ? null : &desc;
            gw_error error;
            lock (gameThread)
                Check(gw_client_set_network_sized((nuint)sizeof(gw_network_desc), Handle, given, &error), &error);
        }

        /// <summary>Writes what the flight recorder holds as a capture. It waits for the disk.</summary>
        public void SaveCapture(string path)
        {
            using var scratch = new Scratch(stackalloc long[Scratch.Words]);
            gw_error error;
            Check(gw_client_save_capture(Handle, scratch.Text(path ?? ""), &error), &error);
        }

        /// <summary>Resets the connection, which then ends as a lost one does.</summary>
        public void SimulateDisconnect() => gw_client_simulate_disconnect(Handle);

        /// <summary>In "replay://FILE?step", plays the next thing that the game would notice.</summary>
        public void StepReplay()
        {
            lock (gameThread)
                gw_client_step_replay(Handle);
        }

        /// <summary>Bytes, packets, queue depths and the round trip.</summary>
        public ClientStats GetStats()
        {
            gw_client_stats stats;
            lock (gameThread)
                gw_client_get_stats_sized((nuint)sizeof(gw_client_stats), Handle, &stats);
            return new ClientStats(stats);
        }

        /// <summary>The counts of each command that was sent or received, in no order.</summary>
        public IReadOnlyList<CommandStats> GetCommandStats()
        {
            using var scratch = new Scratch(stackalloc long[Scratch.Words]);
            lock (gameThread)
            {
                // Another thread's send can add a command between the two calls, but none goes away.
                var all = new CommandStats[(int)gw_client_list_commands(Handle, null, 0)];
                uint* commands = scratch.Allocate<uint>(all.Length);
                _ = gw_client_list_commands(Handle, commands, (nuint)all.Length);
                for (int i = 0; i < all.Length; i++)
                {
                    gw_command_stats stats;
                    gw_client_get_command_stats_sized((nuint)sizeof(gw_command_stats), Handle, commands[i], &stats);
                    all[i] = new CommandStats(commands[i], stats);
                }
                return all;
            }
        }
    }
}
