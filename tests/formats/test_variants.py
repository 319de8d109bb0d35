import pyarrow as pa
import pyarrow.csv
import pyarrow.parquet as pq
import pytest

from dnlg.formats import format_record

SHOPIFY = """Handle,Title,Option1 Value,Variant Price,Variant Compare At Price,Variant Grams,Image Src
ash,Ash,Red,10,15,200,a.jpg
elm,Elm,Default Title,20,25,300,e.jpg
ash,,Blue,12,,200,
elm,,,,,,f.jpg
"""
PRODUCTS = [
    "Title[Ash], Variant Grams[200], Image Src[a.jpg], Option1 Values[Red], Option1 Values[Blue]",
    "Title[Elm], Variant Price[20], Variant Compare At Price[25], Variant Grams[300], Image Src[e.jpg]",
]


@pytest.fixture
def records(read):
    return lambda *file: [format_record(row.record) for row in read(*file)]


def test_a_product_keeps_what_is_true_of_all_its_variants(records):
    assert records("a.csv", SHOPIFY) == PRODUCTS
    assert records("a.csv", SHOPIFY.replace("ash,,", "ash,Ash,")) == PRODUCTS


def test_variants_in_another_row_group(records):
    file = pa.BufferOutputStream()
    pq.write_table(pyarrow.csv.read_csv(pa.BufferReader(SHOPIFY.encode())), file, row_group_size=1)
    assert records("a.parquet", file.getvalue().to_pybytes()) == PRODUCTS


def test_woocommerce_variations(records):
    table = """ID,Type,SKU,Name,Weight (kg),Regular price,Parent
1,variable,ash,Ash,2,,
2,variable,,Elm,2,,
3,simple,fir,Fir,1,5,
4,variation,,Ash - Red,,10,ash
5,"variation, virtual",,Ash - Blue,3,10,ash
6,variation,,Elm - S,,10,id:2
7,variation,,Elm - L,,12,id:2
"""
    assert records("a.csv", table) == [
        "Type[variable], SKU[ash], Name[Ash], Regular price[10]",
        "Type[variable], Name[Elm], Weight (kg)[2]",
        "Type[simple], SKU[fir], Name[Fir], Weight (kg)[1], Regular price[5]",
    ]


@pytest.mark.parametrize(
    ("table", "expected"),
    [
        ("code,name,size,price\n{},Ash,S,5\n{},,L,5\n", "code[{}], name[Ash], price[5]"),
        ("réf,nom,marque,type,taille\n{},Ash,K,bol,S\n{},,,,L\n", "réf[{}], nom[Ash], marque[K], type[bol]"),
    ],
)
def test_other_exports_are_known_by_their_structure(records, table, expected):
    header, rows = table.split("\n", 1)
    content = header + "\n" + "".join(rows.format(key, key) for key in "abcd")
    assert records("a.csv", content) == [expected.format(key) for key in "abcd"]


def test_an_ignored_option_gives_no_list(read):
    ash, _ = read("a.csv", SHOPIFY, ignore=("Option1 Value",))
    assert format_record(ash.record) == "Title[Ash], Variant Grams[200], Image Src[a.jpg]"


def test_a_kept_column_is_as_in_the_input(read):
    ash, _ = read("a.csv", SHOPIFY, keep=("Variant Price",))
    assert ash.kept == (("Variant Price", "10"),)
    assert "Variant Price" not in format_record(ash.record)


@pytest.mark.parametrize(
    "table",
    [
        "maker,town,founded,owner,name\nK,York,1900,Lee,Ash\nK,,,,Elm\nL,Bath,1950,Ray,Fir\n",
        "handle,title,likes\nann,One,1\nann,Two,2\nbob,Three,3\n",
        "maker,name,price\nK,Ash,1\nK,,2\nK,Fir,3\n",
        "maker,name,type,price\nK,Ash,mug,1\nL,Elm,bowl,2\nK,,plate,3\n",
        "type,model,maker,wood,colour\nmug,Ash,K,oak,red\ncup,Elm,L,fir,blue\nmug,Fir,,,\n",
    ],
)
def test_rows_that_only_share_a_value_are_all_records(records, table):
    assert len(records("a.csv", table)) == 3
