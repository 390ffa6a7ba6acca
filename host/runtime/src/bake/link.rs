//! Turns a snapshot into what a host takes: without the imports and exports that only baking needed.

use std::convert::Infallible;

use anyhow::Context;
use wasm_encoder::reencode::{Error, Reencode, utils};
use wasm_encoder::{
    CodeSection, ConstExpr, DataSection, ExportSection, Function, FunctionSection, ImportSection, NameSection,
};
use wasmparser::{DataKind, Operator, Parser, Payload, TypeRef};

/// The imports of `guest-shell`.
const BAKING: &str = "edgedoom";
/// The standard library imports some of this, and a guest calls it only on its way to a trap.
const PREVIEW_1: &str = "wasi_snapshot_preview1";

/// The direct call. The guest's `wasi` crate describes the rest of the component's world.
const DIRECT: &str = "
    package edgedoom:guest;
    world direct {
        export call: func(head: string, body: list<u8>) -> tuple<u16, string, list<u8>, list<u8>>;
    }";

/// Wasmtime maps an image copy-on-write if it spans less than this or is more than half data.
const SMALL_IMAGE: u64 = 16 << 20;

/// A core module with the exports `alloc` and `call`, and no imports but those of its host's own API.
pub fn seal(snapshot: &[u8]) -> anyhow::Result<Vec<u8>> {
    Sealer::new(&[BAKING, PREVIEW_1], |name| matches!(name, "alloc" | "call")).run(snapshot)
}

/// A WASI command, which keeps its preview 1 imports.
pub fn command(snapshot: &[u8]) -> anyhow::Result<Vec<u8>> {
    Sealer::new(&[BAKING], |name| name == "_start").run(snapshot)
}

/// A component of the `wasi:http/proxy` world that also exports the direct call.
pub fn component(snapshot: &[u8]) -> anyhow::Result<Vec<u8>> {
    let keeps = |name: &str| matches!(name, "call" | "cabi_realloc") || name.starts_with("wasi:");
    let mut module = Sealer::new(&[BAKING, PREVIEW_1], keeps).run(snapshot)?;
    let mut wit = wit_parser::Resolve::default();
    let package = wit.push_str("direct.wit", DIRECT)?;
    let world = wit.select_world(&[package], None)?;
    wit_component::embed_component_metadata(&mut module, &wit, world, wit_component::StringEncoding::UTF8)?;
    let component = wit_component::ComponentEncoder::default().module(&module)?.encode();
    component.context("cannot wrap the baked module as a component")
}

/// The memory that a module starts with.
#[derive(Clone, Debug, Default)]
pub struct Image {
    pub memory_bytes: u64,
    /// Start and length of each segment, in order.
    segments: Vec<(u64, u64)>,
}

impl Image {
    /// Of a module, or of the one module with a memory in a component.
    pub fn of(wasm: &[u8]) -> anyhow::Result<Self> {
        let mut image = Self::default();
        for payload in Parser::new(0).parse_all(wasm) {
            match payload? {
                Payload::MemorySection(memories) => {
                    for memory in memories {
                        image.memory_bytes += memory?.initial << 16;
                    }
                }
                Payload::DataSection(segments) => {
                    for segment in segments {
                        let segment = segment?;
                        image.segments.extend(start(&segment).map(|at| (at, segment.data.len() as u64)));
                    }
                }
                _ => {}
            }
        }
        image.segments.sort_unstable();
        Ok(image)
    }

    /// Bytes of zeros that must be spelled out before wasmtime maps the image instead of copying it into
    /// every instance. On another's host that rule cannot be changed.
    pub fn padding_needed(&self) -> u64 {
        let (Some(first), Some(last)) = (self.segments.first(), self.segments.last()) else { return 0 };
        let span = last.0 + last.1 - first.0;
        let data: u64 = self.segments.iter().map(|(_, len)| len).sum();
        if span < SMALL_IMAGE { 0 } else { (span / 2 + 1).saturating_sub(data) }
    }
}

pub(super) fn start(segment: &wasmparser::Data) -> Option<u64> {
    let DataKind::Active { offset_expr, .. } = &segment.kind else { return None };
    let Ok(Operator::I32Const { value }) = offset_expr.get_operators_reader().read() else { return None };
    Some(value.cast_unsigned().into())
}

/// Replaces imports with functions of the module's own. These come first, right after the remaining imports,
/// so that no other function's index changes.
struct Sealer {
    replaces: &'static [&'static str],
    keeps_export: fn(&str) -> bool,
    /// Each imported function's type, and its replacement if it has one.
    imports: Vec<(u32, Option<Function>)>,
    image: Image,
}

type Reencoded<T = ()> = Result<T, Error<Infallible>>;

impl Sealer {
    fn new(replaces: &'static [&'static str], keeps_export: fn(&str) -> bool) -> Self {
        Self { replaces, keeps_export, imports: Vec::new(), image: Image::default() }
    }

    fn run(mut self, snapshot: &[u8]) -> anyhow::Result<Vec<u8>> {
        self.image = Image::of(snapshot)?;
        let mut module = wasm_encoder::Module::new();
        self.parse_core_module(&mut module, Parser::new(0), snapshot)
            .map_err(|error| anyhow::anyhow!("cannot rewrite the baked module: {error}"))?;
        Ok(module.finish())
    }

    fn stubs(&self) -> impl Iterator<Item = (u32, &Function)> {
        self.imports.iter().filter_map(|(ty, stub)| Some((*ty, stub.as_ref()?)))
    }
}

impl Reencode for Sealer {
    type Error = Infallible;

    fn parse_import_section(
        &mut self,
        imports: &mut ImportSection,
        section: wasmparser::ImportSectionReader,
    ) -> Reencoded {
        for import in section.into_imports() {
            let import = import?;
            let TypeRef::Func(ty) = import.ty else {
                self.parse_import(imports, import)?;
                continue;
            };
            let stub = self.replaces.contains(&import.module).then(|| {
                let mut stub = Function::new([]);
                if import.module != BAKING {
                    stub.instructions().unreachable();
                }
                stub.instructions().end();
                stub
            });
            if stub.is_none() {
                self.parse_import(imports, import)?;
            }
            self.imports.push((ty, stub));
        }
        Ok(())
    }

    fn function_index(&mut self, index: u32) -> Reencoded<u32> {
        let Some((_, stub)) = self.imports.get(index as usize) else { return Ok(index) };
        let alike = self.imports[..index as usize].iter().filter(|other| other.1.is_some() == stub.is_some());
        let first = if stub.is_some() { self.imports.len() - self.stubs().count() } else { 0 };
        Ok((first + alike.count()) as u32)
    }

    fn parse_function_section(
        &mut self,
        functions: &mut FunctionSection,
        section: wasmparser::FunctionSectionReader,
    ) -> Reencoded {
        for (ty, _) in self.stubs() {
            functions.function(ty);
        }
        utils::parse_function_section(self, functions, section)
    }

    fn parse_code_section(
        &mut self,
        code: &mut CodeSection,
        section: wasmparser::CodeSectionReader,
    ) -> Reencoded {
        for (_, stub) in self.stubs() {
            code.function(stub);
        }
        utils::parse_code_section(self, code, section)
    }

    fn parse_export(&mut self, exports: &mut ExportSection, export: wasmparser::Export) -> Reencoded {
        let keep = export.name == "memory" || (self.keeps_export)(export.name);
        if keep { utils::parse_export(self, exports, export) } else { Ok(()) }
    }

    /// Lengthens segments into the gaps after them until the image is dense enough.
    fn parse_data_section(
        &mut self,
        data: &mut DataSection,
        section: wasmparser::DataSectionReader,
    ) -> Reencoded {
        let mut padding = self.image.padding_needed();
        for segment in section {
            let segment = segment?;
            let Some(at) = start(&segment).filter(|_| padding > 0) else {
                self.parse_data(data, segment)?;
                continue;
            };
            let end = at + segment.data.len() as u64;
            let next = self.image.segments.partition_point(|&(other, _)| other <= at);
            let zeros =
                self.image.segments.get(next).map_or(0, |next| next.0.saturating_sub(end)).min(padding);
            padding -= zeros;
            let mut bytes = segment.data.to_vec();
            bytes.resize(bytes.len() + zeros as usize, 0);
            data.active(0, &ConstExpr::i32_const((at as u32).cast_signed()), bytes);
        }
        Ok(())
    }

    /// Keeps the names of the module's own functions, which make a trap's backtrace readable.
    fn parse_custom_name_subsection(
        &mut self,
        names: &mut NameSection,
        section: wasmparser::Name,
    ) -> Reencoded {
        let wasmparser::Name::Function(functions) = section else { return Ok(()) };
        let mut kept = wasm_encoder::NameMap::new();
        for function in functions {
            let function = function?;
            if function.index as usize >= self.imports.len() {
                kept.append(function.index, function.name);
            }
        }
        names.functions(&kept);
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use wasm_encoder::{EntityType, ExportKind, MemorySection, MemoryType, Module, TypeSection};
    use wasmtime::{Engine, Linker, Store, Trap};

    use super::*;

    const FAR: usize = 40 << 20;

    /// `call` and `alloc` use an import of baking and of preview 1, and then the host's. The memory has a
    /// byte at either end.
    fn snapshot() -> Vec<u8> {
        let mut types = TypeSection::new();
        types.ty().function([], []);
        let mut imports = ImportSection::new();
        for module in [BAKING, "host", PREVIEW_1] {
            imports.import(module, "function", EntityType::Function(0));
        }
        let (mut functions, mut exports, mut code) =
            (FunctionSection::new(), ExportSection::new(), CodeSection::new());
        for (index, name, import) in [(3, "call", 0), (4, "alloc", 2), (5, "boot", 0)] {
            let mut function = Function::new([]);
            function.instructions().call(import).call(1).end();
            functions.function(0);
            exports.export(name, ExportKind::Func, index);
            code.function(&function);
        }
        let mut memories = MemorySection::new();
        memories.memory(MemoryType {
            minimum: 700,
            maximum: None,
            memory64: false,
            shared: false,
            page_size_log2: None,
        });
        exports.export("memory", ExportKind::Memory, 0);
        let mut data = DataSection::new();
        data.active(0, &ConstExpr::i32_const(8), [1]).active(0, &ConstExpr::i32_const(FAR as i32), [2]);
        let mut module = Module::new();
        module.section(&types).section(&imports).section(&functions).section(&memories);
        module.section(&exports).section(&code).section(&data);
        module.finish()
    }

    #[test]
    fn sealing_keeps_the_host_s_imports_and_makes_a_sparse_image_dense() {
        let sealed = seal(&snapshot()).unwrap();
        assert!(Image::of(&snapshot()).unwrap().padding_needed() > 0);
        assert_eq!(Image::of(&sealed).unwrap().padding_needed(), 0);
        assert!((FAR / 2..FAR / 2 + 1000).contains(&sealed.len()));

        let engine = Engine::default();
        let (mut linker, mut store) = (Linker::new(&engine), Store::new(&engine, 0));
        linker
            .func_wrap("host", "function", |mut caller: wasmtime::Caller<u8>| *caller.data_mut() += 1)
            .unwrap();
        let instance =
            linker.instantiate(&mut store, &wasmtime::Module::new(&engine, sealed).unwrap()).unwrap();
        let mut run = |name| Some(instance.get_func(&mut store, name)?.call(&mut store, &[], &mut []));
        assert!(run("call").unwrap().is_ok() && run("boot").is_none());
        assert_eq!(run("alloc").unwrap().unwrap_err().downcast_ref(), Some(&Trap::UnreachableCodeReached));
        assert_eq!(*store.data(), 1);
        let memory = instance.get_memory(&mut store, "memory").unwrap().data(&store);
        assert_eq!([memory[8], memory[9], memory[FAR]], [1, 0, 2]);
    }
}
