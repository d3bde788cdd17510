// Plays a card's sounds and speech one after another, and says so when it cannot.
const VIDEO = /\.(mp4|m4v|mov|webm|mkv|ogv|avi|mpe?g)$/i;

export const isVideo = (name) => VIDEO.test(name);

function bestVoice({ language, voices: wanted }) {
  const tag = (text) => text.toLowerCase().replace("_", "-");
  const rank = (voice) =>
    4 * wanted.some((name) => name.replaceAll("_", " ").endsWith(voice.name)) +
    2 * voice.localService +
    (tag(voice.lang) === tag(language));
  return speechSynthesis
    .getVoices()
    .filter((voice) => tag(voice.lang).split("-")[0] === tag(language).split("-")[0])
    .sort((first, second) => rank(second) - rank(first))[0];
}

export class SoundPlayer {
  // Safari lets an element play unprompted once a tap has started it, so there is only one.
  #audio = new Audio();
  #video;
  #report;
  #turn = 0;
  #speaking = false;

  constructor(video, report) {
    this.#video = video;
    this.#report = report;
  }

  /** Starts the first sound before it returns, so that it counts as part of the caller's tap. */
  async play(sounds, addressOf) {
    this.stop();
    const turn = this.#turn;
    for (const sound of sounds) {
      const problem = await (sound.name ? this.#file(sound.name, addressOf(sound.name)) : this.#speak(sound));
      if (turn !== this.#turn) return;
      if (problem) this.#report(problem, sound.name ?? sound.language);
      if (problem === "tap") return;
    }
  }

  stop() {
    this.#turn++;
    this.#audio.pause();
    this.#video.pause();
    this.#video.hidden = true;
    if (this.#speaking) speechSynthesis.cancel();
    this.#speaking = false;
  }

  #file(name, address) {
    if (!address) return "missing";
    const player = isVideo(name) ? this.#video : this.#audio;
    return new Promise((finish) => {
      const failed = () => finish(navigator.onLine || address.startsWith("blob:") ? "format" : "missing");
      player.onended = () => finish();
      player.onerror = failed;
      player.onplaying = () => (this.#video.hidden = !player.videoHeight);
      player.src = address;
      player.play().catch((error) => {
        if (error.name === "NotAllowedError") finish("tap");
        else if (error.name !== "AbortError") failed();
      });
    });
  }

  #speak(speech) {
    if (!window.speechSynthesis) return "voice";
    const voice = bestVoice(speech);
    // Some browsers list no voices until they have spoken once.
    if (!voice && speechSynthesis.getVoices().length) return "voice";
    return new Promise((finish) => {
      this.#speaking = true;
      speechSynthesis.speak(
        Object.assign(new SpeechSynthesisUtterance(speech.text), {
          lang: speech.language,
          rate: speech.speed,
          voice: voice ?? null,
          onend: () => finish(),
          onerror: ({ error }) => finish(error === "not-allowed" ? "tap" : "voice"),
        }),
      );
    });
  }
}
