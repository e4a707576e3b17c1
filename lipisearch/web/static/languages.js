// The scripts and languages that the API names, in the order in which the page lists them.

// `language` is the one that a script's text is taken to be in, and `lipi` is that word in it.
export const SCRIPTS = {
  devanagari: { name: "देवनागरी", unicode: "Devanagari", language: "hi", lipi: "लिपि" },
  bengali: { name: "বাংলা লিপি", unicode: "Bengali", language: "bn", lipi: "লিপি" },
  arabic: { name: "اردو", unicode: "Arabic", language: "ur", lipi: "لپی" },
  gujarati: { name: "ગુજરાતી", unicode: "Gujarati", language: "gu", lipi: "લિપિ" },
  gurmukhi: { name: "ਗੁਰਮੁਖੀ", unicode: "Gurmukhi", language: "pa", lipi: "ਲਿਪੀ" },
  kannada: { name: "ಕನ್ನಡ", unicode: "Kannada", language: "kn", lipi: "ಲಿಪಿ" },
  malayalam: { name: "മലയാളം", unicode: "Malayalam", language: "ml", lipi: "ലിപി" },
  oriya: { name: "ଓଡ଼ିଆ", unicode: "Oriya", language: "or", lipi: "ଲିପି" },
  tamil: { name: "தமிழ்", unicode: "Tamil", language: "ta", lipi: "லிபி" },
  telugu: { name: "తెలుగు", unicode: "Telugu", language: "te", lipi: "లిపి" },
  roman: { name: "Roman", unicode: "Latin" },
  other: { name: "Other scripts" },
};

// Those with an `example`, which is a Roman spelling and its native one, have models.
export const LANGUAGES = {
  hi: { name: "Hindi", script: "devanagari", example: ["chand ki raat", "चाँद की रात"] },
  bn: { name: "Bengali", script: "bengali", example: ["brishti", "বৃষ্টি"] },
  gu: { name: "Gujarati", script: "gujarati", example: ["varsad", "વરસાદ"] },
  kn: { name: "Kannada", script: "kannada", example: ["beladingalu", "ಬೆಳದಿಂಗಳು"] },
  ml: { name: "Malayalam", script: "malayalam", example: ["mazha", "മഴ"] },
  mr: { name: "Marathi", script: "devanagari", example: ["paus", "पाऊस"] },
  pa: { name: "Punjabi", script: "gurmukhi", example: ["pind", "ਪਿੰਡ"] },
  ta: { name: "Tamil", script: "tamil", example: ["mazhai", "மழை"] },
  te: { name: "Telugu", script: "telugu", example: ["vennela", "వెన్నెల"] },
  ur: { name: "Urdu", script: "arabic", example: ["mohabbat", "محبت"] },
  en: { name: "English", script: "roman" },
  other: { name: "Other languages" },
};

// The `most` names that have the highest counts, in the order of `table`.
export function commonest(table, counts, most = Infinity) {
  const held = Object.keys(table).filter((name) => counts[name]);
  const kept = [...held].sort((a, b) => counts[b] - counts[a]).slice(0, most);
  return held.filter((name) => kept.includes(name));
}
