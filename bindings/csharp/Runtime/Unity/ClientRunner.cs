#nullable enable
using System;
using UnityEngine;

namespace Gamewire
{
    /// <summary>Runs one client in Unity. It polls in each frame before other scripts' <c>Update</c>, suspends and
    /// resumes with the app, and disposes the client when it is destroyed, as on leaving play mode.</summary>
    /// <remarks>It keeps nothing from one play to the next, so domain reload and scene reload can be off. A script
    /// reload in play mode ends the client, and <see cref="Client"/> is then null.</remarks>
    [AddComponentMenu("gamewire/Client Runner"), DefaultExecutionOrder(-1000)]
    public sealed class ClientRunner : MonoBehaviour
    {
        // Nothing here is static, so nothing is left over when play mode starts without a domain reload.
        [SerializeField, Min(0), Tooltip("No handler starts once this much of a frame has gone to them.")]
        private float budgetMilliseconds = 2;

        private bool isAwake, isPaused;

        /// <summary>No handler starts once this much of a frame has gone to them, but one always runs.</summary>
        public float BudgetMilliseconds
        {
            get => budgetMilliseconds;
            set => budgetMilliseconds = value;
        }

        /// <summary>What <see cref="Create"/> made last. It is null before that, and once this is destroyed.</summary>
        public Client? Client { get; private set; }

        private Client? Live => Client is { IsDisposed: false } ? Client : null;

        /// <summary>Makes a client, and disposes the one before. What its handlers throw goes to the console.</summary>
        public Client Create(ClientOptions? options = null)
        {
            var client = new Client(options);
            Client? old = Client;
            Client = client;
            client.HandlerFailed += failure => Debug.LogException(failure, this);
            if (isPaused)
                client.Suspend();
            if (!isAwake && old == null)
                Application.quitting += OnDestroy; // Unity does not call it on an object that was never active
            old?.Dispose();
            return client;
        }

        private void Awake()
        {
            isAwake = true;
            Application.quitting -= OnDestroy;
        }

        private void Update()
        {
            double ticks = Math.Min(budgetMilliseconds * (double)TimeSpan.TicksPerMillisecond, TimeSpan.TicksPerDay);
            Live?.Poll(new TimeSpan(ticks > 0 ? (long)ticks : 0));
        }

        private void OnApplicationPause(bool paused)
        {
            if (paused)
                Live?.Suspend();
            else if (isPaused) // it is also called at the start
                Live?.Resume();
            isPaused = paused;
        }

        // With scene reload off, the next play uses this object again, and Unity does not reset its fields.
        private void OnDestroy()
        {
            Client? old = Client;
            (Client, isAwake, isPaused) = (null, false, false);
            Application.quitting -= OnDestroy;
            old?.Dispose();
        }
    }
}
