// An audio worklet that posts the microphone's sound as 16-bit samples, a tenth of a second at a time.

registerProcessor(
  "samples",
  class extends AudioWorkletProcessor {
    #samples = new Int16Array(Math.round(sampleRate / 10));
    #count = 0;

    process([[channel = []]]) {
      for (const value of channel) {
        this.#samples[this.#count++] = 32767 * Math.max(-1, Math.min(1, value));
        if (this.#count < this.#samples.length) continue;
        this.port.postMessage(this.#samples);
        this.#count = 0;
      }
      return true;
    }
  },
);
