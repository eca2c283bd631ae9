"""The words that `named`'s model is fitted with."""

BACKGROUND = """wall floor ceiling sky cloud road pavement grass field trees leaves water sand snow
rock mountain building window door fence room street darkness blur texture text fabric wood
furniture food object background""".split()  # noqa: SIM905

# Each label of PASCAL VOC as people would write it, then in two other languages.
NAMES = {
    "aeroplane": ["aeroplane", "Flugzeug", "飛行機"],
    "bicycle": ["bicycle", "vélo", "bicicleta"],
    "bird": ["bird", "птица", "oiseau"],
    "boat": ["boat", "배", "barco"],
    "bottle": ["bottle", "bouteille", "瓶子"],
    "bus": ["bus", "autobús", "バス"],
    "car": ["car", "voiture", "汽车"],
    "cat": ["cat", "Katze", "猫"],
    "chair": ["chair", "Stuhl", "silla"],
    "cow": ["cow", "корова", "vache"],
    "diningtable": ["dining table", "Esstisch", "mesa de comedor"],
    "dog": ["dog", "犬", "perro"],
    "horse": ["horse", "Pferd", "cavallo"],
    "motorbike": ["motorbike", "moto", "мотоцикл"],
    "person": ["person", "personne", "человек"],
    "pottedplant": ["potted plant", "Topfpflanze", "vaso di fiori"],
    "sheep": ["sheep", "mouton", "oveja"],
    "sofa": ["sofa", "canapé", "диван"],
    "train": ["train", "Zug", "tren"],
    "tvmonitor": ["tv monitor", "téléviseur", "Bildschirm"],
}

# Things that hardly any of its photos show, and names that say nothing. Half of each list is for
# fitting, and half for judging.
ABSENT = """zebra giraffe harpsichord submarine tiger walrus violin volcano toothbrush axolotl
armadillo kangaroo lobster saxophone pineapple microscope igloo gondolier rhinoceros wolf llama
hammock forklift anvil harp Nashorn tortue 象 pretzel jellyfish chessboard telescope""".split()  # noqa: SIM905
MEANINGLESS = [
    *("photos", "batch 17", "IMG_2024", "misc", "untitled folder", "xqzvb", "class_a", "0"),
    *("unsorted", "set 3", "New folder", "data", "n02084071", "DCIM", "test", "images"),
    *("group B", "final v2", "Bilder", "export", "2024-05-01", "stuff", "aaa", "label 7"),
]
