"""Common words that say nothing about the subject of a query. They are listed without accents."""

_ENGLISH = """a about after again all also am an and any anyone anything are as at be because been
before being but by can cannot could d did didn do does doesn doing don during each even ever for
from get gets got had has have here how i if in instead into is isn it its just ll m may me might
more most much must my need no nor not now of on off once only or other our ours out over own
please re really s should so some something still such t than that the their them then there these
they this those to too up us ve very via vs was we were what whats when where whether which while
who whom whose why will with within without won would yet you your"""
_SPANISH_PORTUGUESE = """al ao aos cada como con cual cuales cuando cuanto da das de debe debo del
devo donde e el ela ele em en entre era es esa ese eso esta estan este esto eu foi ha hace hacer hay
isso la las le les lo los mais mas mi muy na nao nas nos o onde os ou para pela pelo pero podemos
por porque posso puede puedo qual quais quando que quem quien se sem ser si sin sobre son su sus tem
tiene um uma un una uno y ya"""
_FRENCH_ITALIAN = """au aux avec ce ces cette che dans della des di dois du elle est et faut il ils
je l ne nel nous on perche peut pas pour pourquoi qu quand quel quelle qui quoi sont sur une vous"""
_GERMAN = """auf aus bei das dem den der ein eine einen fur ich im ist kann mit muss nicht oder
sind und von wann warum welche wer wie wir wird wo zu zum zur"""
_TURKISH_RUSSIAN = """bir bu hangi icin ile mu nasil ne neden nedir nerede ve
в где для и из как когда мы на не по почему с что это"""

STOP_WORDS = frozenset(
    f"{_ENGLISH} {_SPANISH_PORTUGUESE} {_FRENCH_ITALIAN} {_GERMAN} {_TURKISH_RUSSIAN}".split()
)
# Chinese and Japanese put no spaces between words, so this pattern finds their stop words.
UNSPACED_STOP_WORDS = (
    "为什么|為什麼|怎么样|怎么办|怎么|怎麼|什么|什麼|如何|哪里|哪个|哪些|是否|是不是|能不能|要不要|我们|应该|可以|需要"
    "|[吗呢吧的了]|なぜ|どうして|どうやって|どこ|ですか|ますか|について"
)
