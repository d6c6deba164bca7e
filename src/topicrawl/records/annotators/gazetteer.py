"""Knows the names of countries, of the states of India and the United States, and of large cities."""

import re

from topicrawl.text.words import words

_NAMES = {
    "country": """Afghanistan, Algeria, Argentina, Australia, Austria, Bangladesh, Belgium, Bhutan, Brazil, Bulgaria,
        Cambodia, Canada, Chile, China, Colombia, Croatia, Cuba, Czechia, Denmark, Egypt, Ethiopia, Finland, France,
        Germany, Ghana, Greece, Hungary, Iceland, India, Indonesia, Iran, Iraq, Ireland, Israel, Italy, Japan, Jordan,
        Kazakhstan, Kenya, Kuwait, Malaysia, Maldives, Mauritius, Mexico, Morocco, Myanmar, Nepal, Netherlands,
        New Zealand, Nigeria, Norway, Oman, Pakistan, Peru, Philippines, Poland, Portugal, Qatar, Romania, Russia,
        Saudi Arabia, Serbia, Singapore, South Africa, South Korea, Spain, Sri Lanka, Sweden, Switzerland, Taiwan,
        Tanzania, Thailand, Turkey, Uganda, Ukraine, United Arab Emirates, UAE, United Kingdom, UK, United States, USA,
        Venezuela, Vietnam, Zimbabwe, भारत, नेपाल, चीन, जापान, अमेरिका, रूस, पाकिस्तान, बांग्लादेश, श्रीलंका, भूटान, फ्रांस,
        जर्मनी, ब्रिटेन, कनाडा, ऑस्ट्रेलिया""",
    "state": """Andhra Pradesh, Arunachal Pradesh, Assam, Bihar, Chhattisgarh, Goa, Gujarat, Haryana, Himachal Pradesh,
        Jharkhand, Karnataka, Kerala, Madhya Pradesh, Maharashtra, Manipur, Meghalaya, Mizoram, Nagaland, Odisha,
        Punjab, Rajasthan, Sikkim, Tamil Nadu, Telangana, Tripura, Uttar Pradesh, Uttarakhand, West Bengal, Ladakh,
        Jammu and Kashmir, Puducherry, आंध्र प्रदेश, अरुणाचल प्रदेश, असम, बिहार, छत्तीसगढ़, गोवा, गुजरात, हरियाणा, हिमाचल प्रदेश,
        झारखंड, कर्नाटक, केरल, मध्य प्रदेश, महाराष्ट्र, मणिपुर, मेघालय, मिजोरम, नागालैंड, ओडिशा, पंजाब, राजस्थान, सिक्किम, तमिलनाडु,
        तेलंगाना, त्रिपुरा, उत्तर प्रदेश, उत्तराखंड, पश्चिम बंगाल, Alabama, Alaska, Arizona, Arkansas, California, Colorado,
        Connecticut, Delaware, Florida, Georgia, Hawaii, Idaho, Illinois, Indiana, Iowa, Kansas, Kentucky, Louisiana,
        Maine, Maryland, Massachusetts, Michigan, Minnesota, Mississippi, Missouri, Montana, Nebraska, Nevada,
        New Hampshire, New Jersey, New Mexico, North Carolina, North Dakota, Ohio, Oklahoma, Oregon, Pennsylvania,
        Rhode Island, South Carolina, South Dakota, Tennessee, Texas, Utah, Vermont, Virginia, Washington,
        West Virginia, Wisconsin, Wyoming""",
    "city": """Agra, Ahmedabad, Amritsar, Bangalore, Bengaluru, Bhopal, Bhubaneswar, Chandigarh, Chennai, Coimbatore,
        Dehradun, Delhi, New Delhi, Faridabad, Ghaziabad, Gurgaon, Gurugram, Guwahati, Hyderabad, Indore, Jaipur,
        Jodhpur, Kanpur, Kochi, Kolkata, Lucknow, Ludhiana, Madurai, Mumbai, Navi Mumbai, Mysuru, Nagpur, Nashik, Noida,
        Patna, Prayagraj, Pune, Raipur, Rajkot, Ranchi, Shimla, Srinagar, Surat, Thane, Thiruvananthapuram, Udaipur,
        Vadodara, Varanasi, Visakhapatnam, आगरा, अहमदाबाद, अमृतसर, बेंगलुरु, भोपाल, चंडीगढ़, चेन्नई, देहरादून, दिल्ली, नई दिल्ली,
        गुरुग्राम, हैदराबाद, इंदौर, जयपुर, जोधपुर, कानपुर, कोलकाता, लखनऊ, मुंबई, नागपुर, नोएडा, पटना, प्रयागराज, पुणे, रायपुर, रांची,
        शिमला, सूरत, उदयपुर, वाराणसी, Amsterdam, Bangkok, Beijing, Berlin, Boston, Cairo, Chicago, Colombo, Dhaka, Dubai,
        Dublin, Hong Kong, Houston, Istanbul, Jakarta, Karachi, Kathmandu, Lagos, London, Los Angeles, Madrid,
        Melbourne, Moscow, Munich, Nairobi, New York, Paris, Rome, San Francisco, São Paulo, Seattle, Seoul, Shanghai,
        Sydney, Tokyo, Toronto, Vienna, Warsaw""",
}
_KINDS = {" ".join(words(name)): kind for kind, names in _NAMES.items() for name in names.split(",")}
_ADDRESS = re.compile(
    r"\d.*(?:\b(?:street|st|road|rd|avenue|ave|lane|blvd|drive|marg|nagar|sector|colony)\b|मार्ग|रोड|नगर)"
    r"|(?-i:\b[A-Z]{2}) \d{5}(?:-\d{4})?$|, [^\d,]{3,20}[ -]{1,3}\d{3} ?\d{3}$",
    re.I,
)
_LONGEST = 120


def kind_of_place(text: str) -> str:
    """One of country, state, city, location and address, or nothing."""
    if len(text) > _LONGEST:
        return ""
    if "," in text or text[:1].isdigit():
        if _ADDRESS.search(text):
            return "address"
        parts = text.split(",")
        return "location" * (all(part.count(" ") < 4 for part in parts) and any(map(_known, parts)))
    return _known(text)


def _known(name: str) -> str:
    return _KINDS.get(" ".join(words(name)), "")
