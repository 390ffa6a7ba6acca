//! Asks the C compiler for the engine's constants and struct layouts, and hands them to Rust: the
//! constants as `const` items, the layouts as assertions about `src/ffi/structs.rs`.

use std::fs;
use std::path::Path;

use syn::{Fields, Item, ItemStruct};

use crate::compile::Compiler;
use crate::{Result, write_if_changed};

const MARK: &str = "edgedoom values";
const HEADERS: [&str; 10] = [
    "doomstat",
    "d_event",
    "d_items",
    "doomkeys",
    "p_local",
    "r_local",
    "render/render",
    "sounds",
    "w_wad",
    "z_zone",
];

/// A C expression, and the Rust item to write with its value in place of `#`.
type Question = (String, String);

pub fn generate(compiler: &Compiler, out: &Path) -> Result<()> {
    let mut questions = constants(&fs::read_to_string("src/ffi/constants.txt")?);
    questions.extend(layouts(&fs::read_to_string("src/ffi/structs.rs")?)?);

    // The answers are read from the object file, since a program for the target may not run here.
    let mut probe: String = HEADERS.iter().map(|header| format!("#include \"{header}.h\"\n")).collect();
    let expressions: Vec<&str> = questions.iter().map(|(expression, _)| expression.as_str()).collect();
    probe += &format!(
        "const struct {{ char mark[16]; int values[{}]; }} probe = {{ \"{MARK}\", {{\n{}\n}} }};\n",
        expressions.len(),
        expressions.join(",\n")
    );
    let source = out.join("probe.c");
    write_if_changed(&source, &probe)?;
    let object = fs::read(compiler.object(&source)?)?;
    let mark = object.windows(MARK.len()).position(|bytes| bytes == MARK.as_bytes());
    let values = object[mark.ok_or("the layout probe holds no values")? + 16..].as_chunks().0;

    let items = questions.iter().zip(values);
    let rust: String =
        items.map(|((_, item), value)| item.replace('#', &i32::from_le_bytes(*value).to_string())).collect();
    write_if_changed(&out.join("layout.rs"), &rust)
}

/// Each line is a Rust type, a colon and names.
fn constants(list: &str) -> Vec<Question> {
    let lines = list.lines().filter(|line| !line.starts_with('#')).filter_map(|line| line.split_once(':'));
    lines
        .flat_map(|(kind, names)| {
            names
                .split_whitespace()
                .map(move |name| (name.to_owned(), format!("pub const {name}: {kind} = #;\n")))
        })
        .collect()
}

/// Every struct's size, and every field's offset and size. Whatever else the file holds is an error, so that
/// nothing escapes the check by being written another way.
fn layouts(structs: &str) -> Result<Vec<Question>> {
    let check = |rust: String| format!("const _: () = assert!({rust} == #);\n");
    let mut questions = Vec::new();
    for item in syn::parse_file(structs)?.items {
        let (name, fields) = match item {
            Item::Use(_) => continue,
            Item::Struct(ItemStruct { ident, fields: Fields::Named(fields), .. }) => (ident, fields.named),
            _ => return Err("src/ffi/structs.rs may hold only imports, and structs with named fields".into()),
        };
        questions.push((format!("sizeof({name})"), check(format!("size_of::<{name}>()"))));
        for field in fields.into_iter().filter_map(|field| Some(field.ident?.to_string())) {
            // A trailing underscore only keeps clear of Rust's keywords.
            let member = field.trim_end_matches('_');
            let offset = format!("std::mem::offset_of!({name}, {field})");
            questions.push((format!("offsetof({name}, {member})"), check(offset)));
            let size = format!("size_of_field(|it: &{name}| &it.{field})");
            questions.push((format!("sizeof((({name} *) 0)->{member})"), check(size)));
        }
    }
    Ok(questions)
}
