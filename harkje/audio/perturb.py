"""Changes to training speech that leave its words alone, and sound that holds no words."""

import numpy as np
import scipy  # which loads scipy.signal only when it is used; recognition would wait half a second for it

from harkje.audio.media import SAMPLE_RATE, Samples


def at_speed(samples: Samples, speed: float) -> Samples:
    """Played faster or slower, which also moves the pitch and the formants. `speed` is rounded to a percent."""
    percent = round(100 * speed)
    return samples if percent == 100 else scipy.signal.resample_poly(samples, 100, percent).astype(np.float32)


def room_noise(length: int, random: np.random.Generator) -> Samples:
    """Noise of unit power, from white to rumbling, at times with the hum of the mains."""
    noise = scipy.signal.lfilter([1], [1, -(1 - 10 ** random.uniform(-2.5, 0))], random.standard_normal(length))
    noise /= noise.std()
    if random.random() < 0.3:
        phase = 2 * np.pi * random.choice([50, 60, 100, 120]) * np.arange(length) / SAMPLE_RATE
        hum = sum(random.random() / harmonic * np.sin(harmonic * phase) for harmonic in range(1, 6))
        noise = 10 ** random.uniform(-3, 0) * noise + hum
    return (noise / noise.std()).astype(np.float32)


def reverberated(samples: Samples, random: np.random.Generator) -> Samples:
    """In a room whose echoes, 0 to 15 dB below the direct sound, take 0.15 to 0.9 s to fall by 60 dB."""
    length = round(random.uniform(0.15, 0.9) * SAMPLE_RATE)
    response = scipy.signal.lfilter([1], [1, -random.uniform(0, 0.8)], random.standard_normal(length))
    response *= np.logspace(0, -3, length)
    response *= _gain(random, -15, 0) / np.linalg.norm(response)
    response[0] = 1
    return scipy.signal.oaconvolve(samples, (response / np.linalg.norm(response)).astype(np.float32))[: len(samples)]


def in_a_room(samples: Samples, random: np.random.Generator, noisy: float, reverberant: float) -> Samples:
    """At another level and tone; and, with these chances, with echoes and with noise 10 to 40 dB below the speech."""
    if random.random() < reverberant:
        samples = reverberated(samples, random)
    samples = scipy.signal.lfilter([1, random.uniform(-0.7, 0.7)], [1], samples).astype(np.float32)
    if random.random() < noisy:
        samples = samples + samples.std() * _gain(random, -40, -10) * room_noise(len(samples), random)
    return samples * _gain(random, -15, 3)


def no_speech(length: int, random: np.random.Generator) -> Samples:
    """Noise or hum at any level, so that a model learns to write nothing."""
    return room_noise(length, random) * _gain(random, -70, -10)


def _gain(random: np.random.Generator, low: float, high: float) -> np.float32:
    return np.float32(10 ** (random.uniform(low, high) / 20))
