"""Model-written sentences on three subjects in many languages."""

ILLNESS = {
    "en": "A patient with a high fever and a cough should see the doctor, as the infection may be a serious disease.",
    "es": "El paciente con fiebre alta y tos debe ir al médico, porque la infección puede ser una enfermedad grave.",
    "de": "Bei hohem Fieber und Husten sollte der Patient zum Arzt gehen, weil die Infektion gefährlich sein kann.",
    "tr": "Yüksek ateşi ve öksürüğü olan hasta doktora gitmelidir, çünkü enfeksiyon ciddi bir hastalık olabilir.",
    "ru": "Пациенту с высокой температурой и кашлем нужно к врачу, потому что инфекция может быть опасной болезнью.",
    "ar": "يجب على المريض المصاب بالحمى والسعال أن يذهب إلى الطبيب لأن العدوى قد تكون مرضا خطيرا.",
    "hi": "तेज बुखार और खांसी वाले मरीज को डॉक्टर के पास जाना चाहिए, क्योंकि संक्रमण एक गंभीर बीमारी हो सकता है।",
    "bn": "জ্বর ও কাশি থাকলে রোগীর ডাক্তারের কাছে যাওয়া উচিত, কারণ সংক্রমণ একটি গুরুতর রোগ হতে পারে।",
    "ta": "காய்ச்சல் மற்றும் இருமல் உள்ள நோயாளி மருத்துவரிடம் செல்ல வேண்டும், ஏனெனில் தொற்று கடுமையான நோய் ஆகலாம்.",
    "th": "ผู้ป่วยที่มีไข้สูงและไอควรไปพบแพทย์ เพราะการติดเชื้ออาจเป็นโรคร้ายแรง",
    "ko": "고열과 기침이 있는 환자는 의사를 찾아가야 합니다. 감염이 심각한 질병일 수 있기 때문입니다.",
    "ja": "高熱と咳のある患者は医師の診察を受けるべきです。感染症は重い病気になることがあります。",
    "zh": "发高烧和咳嗽的病人应该去看医生，因为感染可能是一种严重的疾病。",
}
FOOTBALL = {
    "en": "The football team won the match in the stadium, and the coach praised the players for their goals.",
    "es": "El equipo de fútbol ganó el partido en el estadio, y el entrenador elogió a los jugadores por sus goles.",
    "de": "Die Mannschaft gewann das Fußballspiel im Stadion, und der Trainer lobte die Spieler für ihre Tore.",
    "tr": "Futbol takımı stadyumdaki maçı kazandı ve teknik direktör oyuncuları golleri için övdü.",
    "ru": "Футбольная команда выиграла матч на стадионе, и тренер похвалил игроков за их голы.",
    "ar": "فاز فريق كرة القدم بالمباراة في الملعب وأشاد المدرب باللاعبين على أهدافهم.",
    "hi": "फुटबॉल टीम ने स्टेडियम में मैच जीता, और कोच ने गोल करने के लिए खिलाड़ियों की तारीफ की।",
    "bn": "ফুটবল দল স্টেডিয়ামে ম্যাচ জিতেছে, এবং কোচ গোলের জন্য খেলোয়াড়দের প্রশংসা করেছেন।",
    "ta": "கால்பந்து அணி மைதானத்தில் போட்டியை வென்றது, பயிற்சியாளர் வீரர்களைப் பாராட்டினார்.",
    "th": "ทีมฟุตบอลชนะการแข่งขันในสนามกีฬา และโค้ชชื่นชมผู้เล่นที่ทำประตูได้",
    "ko": "축구 팀이 경기장에서 시합을 이겼고, 감독은 골을 넣은 선수들을 칭찬했습니다.",
    "ja": "サッカーのチームはスタジアムで試合に勝ち、監督はゴールを決めた選手をほめました。",
    "zh": "足球队在体育场赢得了比赛，教练称赞了进球的球员。",
}
BACKUPS = {
    "es": "Las copias de seguridad protegen los datos. Haga una copia de seguridad cada día y restaure los archivos.",
    "ja": "バックアップはデータを守ります。毎日バックアップを作成して、データベースの復元も試してください。",
    "zh": "备份可以保护数据。请每天为数据库创建备份，并且测试恢复。",
    "th": "การสำรองข้อมูลช่วยปกป้องข้อมูลของคุณ ควรสำรองข้อมูลทุกวันและทดสอบการกู้คืน",
    "ko": "백업은 데이터를 보호합니다. 매일 백업을 만들고 책이 말하는 대로 서버에서 복원도 시험하십시오.",
}
