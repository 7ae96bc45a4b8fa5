"""What a folder's name says of whether it is a landmark."""

import re

from sightmark_server.store.catalogue.names import search_text

_YEAR = r"(19|20)\d\d"
_PHOTOS = (
    "(f|ph)oto\\w*|pictures|pics|bilder|billeder|(valo)?kuvat|zdjecia|фото\\w*|φωτογραφιες|anh|รูปภาพ\\w*|صور|תמונות"
    f"|写真|照片|相片|{search_text('사진')}"
)
_OF = (
    "from|of|von|aus|de|del|do|da|dal|van|uit|fra|fran|z|ze|iz|din|roku|anul|vuodelta|dari|tu|nam"
    "|за|из|з|\N{CYRILLIC SMALL LETTER GHE}|года|απο|το|من|משנת"
)
# Google Takeout's "Photos from 2024", in the account's language, and the names that people give to a selection.
_COLLECTION = re.compile(
    rf"({_PHOTOS})( ({_OF}))* {_YEAR}( ({_OF}))?|{_YEAR} ?(年[の的]?|{search_text('년')}|(as|es|os) )? ?({_PHOTOS})"
    rf"|(the |my )?(best ?of\b.*|favou?rites|all photos|camera roll|camera uploads)"
)
_COPY = re.compile(
    r"\b(copy|copies|copie|copia|kopie|kopia|duplicates?|backup|bak|exports?|exported|resized|thumbnails|web|small"
    r"|best|highlights|selection|picks|favoriten|favoris|favoritos|archive|archiv|recents|unsorted|untitled|dcim)\b"
)
# Deleted files and old versions, as NAS boxes, sync tools, operating systems and photo libraries keep them.
_BIN = re.compile(
    r"[#@~$_.](recycle([ _.-]?bin)?|recently-snapshot|(share)?snap(shot)?s?|trash|(st)?versions|sync|zfs|tmp)"
    r"|@GMT-.*|@__thumb|[.@]Synology\w*|\.dropbox\.cache|recycle[ _]?bin|(Network )?Trash( Folder)?|trashbox"
    r"|Temporary Items|files_(trashbin|versions)|Backups\.backupdb|FileHistory|_gsdata_|SyncTrash|SyncArchive"
    r"|Recently Deleted|Deleted (Items|Files|Photos)|Locked Folder|Bin|Papierkorb|Corbeille|Papelera|Cestino"
    r"|Prullenbak|Lixeira|Kosz|Papperskorg|Корзина|ゴミ箱|回收站|垃圾桶|휴지통",
    re.IGNORECASE,
)


def is_bin(name: str) -> bool:
    return bool(_BIN.fullmatch(name))


def is_collection(name: str) -> bool:
    """No landmark is called so."""
    return bool(_COLLECTION.fullmatch(_words(name)))


def suggests_copy(name: str) -> bool:
    return bool(_COPY.search(_words(name)))


def has_year(name: str) -> bool:
    return bool(re.search(rf"(?<!\d){_YEAR}(?!\d)", name))


def _words(name: str) -> str:
    """Without case, accents, punctuation, or the "(1)" of a second download."""
    return re.sub(r"[\s_.,()\[\]-]+", " ", re.sub(r"\(\d\)$", "", search_text(name))).strip()
