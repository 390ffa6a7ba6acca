//! Lets a host that cannot map a module's image copy it a piece at a time.
//!
//! A JavaScript engine copies the whole image as it makes an instance, which takes longer than some hosts allow a
//! request. The module made here starts with empty memory. Its `boot` copies the next piece, if there is one, and
//! the first `alloc` of any bytes copies all that remain, so a host that knows nothing of this need do nothing.

use std::convert::Infallible;

use anyhow::{Context, Result, anyhow};
use wasm_encoder::reencode::{Error, Reencode, utils};
use wasm_encoder::{
    BlockType, CodeSection, ConstExpr, DataCountSection, DataSection, ExportKind, ExportSection, Function,
    FunctionSection, GlobalSection, GlobalType, Module, SectionId, TypeSection, ValType,
};
use wasmparser::{Parser, Payload};

const PIECE_BYTES: usize = 4 << 20;

pub struct Lazy {
    pub module: Vec<u8>,
    /// The calls of `boot` after which the whole image is there.
    pub pieces: u32,
}

/// Takes a module from [`link::seal`](super::link::seal) that imports nothing.
pub fn split(sealed: &[u8]) -> Result<Lazy> {
    let mut splitter = Splitter::default();
    let mut copied = 0;
    for payload in Parser::new(0).parse_all(sealed) {
        let Payload::DataSection(segments) = payload? else { continue };
        for segment in segments {
            let segment = segment?;
            // The snapshot leaves the guest's own segments empty and without an address.
            if segment.data.is_empty() {
                continue;
            }
            let mut at = super::link::start(&segment).context("a segment has no address")? as usize;
            let mut rest = segment.data;
            while !rest.is_empty() {
                let bytes;
                (bytes, rest) = rest.split_at(rest.len().min(PIECE_BYTES - copied % PIECE_BYTES));
                splitter.parts.push(Part { piece: (copied / PIECE_BYTES) as i32, at, bytes });
                (at, copied) = (at + bytes.len(), copied + bytes.len());
            }
        }
    }
    let mut module = Module::new();
    splitter
        .parse_core_module(&mut module, Parser::new(0), sealed)
        .map_err(|error| anyhow!("cannot rewrite the baked module: {error}"))?;
    Ok(Lazy { module: module.finish(), pieces: splitter.pieces() as u32 })
}

/// A passive segment, and where it belongs.
struct Part<'a> {
    piece: i32,
    at: usize,
    bytes: &'a [u8],
}

/// Adds two functions, their types and a global, each after the module's own, so that no index changes.
#[derive(Default)]
struct Splitter<'a> {
    parts: Vec<Part<'a>>,
    first_type: u32,
    /// The new `alloc` follows it.
    boot: u32,
    own_alloc: u32,
    /// The global that counts the pieces in place.
    copied: u32,
}

type Reencoded = Result<(), Error<Infallible>>;

impl Splitter<'_> {
    fn pieces(&self) -> i32 {
        self.parts.last().map_or(0, |part| part.piece + 1)
    }

    /// A piece counts once it is whole, so a call that the host stopped can be made again.
    fn boot(&self) -> Function {
        let mut function = Function::new([]);
        let mut code = function.instructions();
        let mut segment = 0;
        for piece in self.parts.chunk_by(|a, b| a.piece == b.piece) {
            code.global_get(self.copied).i32_const(piece[0].piece).i32_eq().if_(BlockType::Empty);
            for Part { at, bytes, .. } in piece {
                code.i32_const(*at as i32).i32_const(0).i32_const(bytes.len() as i32).memory_init(0, segment);
                segment += 1;
            }
            code.i32_const(piece[0].piece + 1).global_set(self.copied).i32_const(1).return_().end();
        }
        code.i32_const(1).end();
        function
    }

    fn alloc(&self) -> Function {
        let mut function = Function::new([]);
        let mut code = function.instructions();
        code.local_get(0).if_(BlockType::Empty).loop_(BlockType::Empty);
        code.global_get(self.copied).i32_const(self.pieces()).i32_lt_u().if_(BlockType::Empty);
        code.i32_const(0).i32_const(0).i32_const(0).i32_const(0).call(self.boot).drop().br(1);
        code.end().end().end();
        code.local_get(0).call(self.own_alloc).end();
        function
    }
}

impl Reencode for Splitter<'_> {
    type Error = Infallible;

    fn parse_type_section(
        &mut self,
        types: &mut TypeSection,
        section: wasmparser::TypeSectionReader,
    ) -> Reencoded {
        utils::parse_type_section(self, types, section)?;
        self.first_type = types.len();
        types.ty().function([ValType::I32; 4], [ValType::I32]);
        types.ty().function([ValType::I32], [ValType::I32]);
        Ok(())
    }

    fn parse_function_section(
        &mut self,
        functions: &mut FunctionSection,
        section: wasmparser::FunctionSectionReader,
    ) -> Reencoded {
        utils::parse_function_section(self, functions, section)?;
        self.boot = functions.len();
        functions.function(self.first_type).function(self.first_type + 1);
        Ok(())
    }

    fn parse_global_section(
        &mut self,
        globals: &mut GlobalSection,
        section: wasmparser::GlobalSectionReader,
    ) -> Reencoded {
        utils::parse_global_section(self, globals, section)?;
        self.copied = globals.len();
        let counter = GlobalType { val_type: ValType::I32, mutable: true, shared: false };
        globals.global(counter, &ConstExpr::i32_const(0));
        Ok(())
    }

    fn parse_export(&mut self, exports: &mut ExportSection, export: wasmparser::Export) -> Reencoded {
        if export.name != "alloc" {
            return utils::parse_export(self, exports, export);
        }
        self.own_alloc = export.index;
        exports.export("boot", ExportKind::Func, self.boot).export("alloc", ExportKind::Func, self.boot + 1);
        Ok(())
    }

    fn data_count(&mut self, _: u32) -> Result<u32, Error<Infallible>> {
        Ok(self.parts.len() as u32)
    }

    /// Code that names segments must be told their number first.
    fn intersperse_section_hook(
        &mut self,
        module: &mut Module,
        after: Option<SectionId>,
        before: Option<SectionId>,
    ) -> Reencoded {
        if before == Some(SectionId::Code) && after != Some(SectionId::DataCount) {
            module.section(&DataCountSection { count: self.parts.len() as u32 });
        }
        Ok(())
    }

    fn parse_code_section(
        &mut self,
        code: &mut CodeSection,
        section: wasmparser::CodeSectionReader,
    ) -> Reencoded {
        utils::parse_code_section(self, code, section)?;
        code.function(&self.boot()).function(&self.alloc());
        Ok(())
    }

    fn parse_data_section(&mut self, data: &mut DataSection, _: wasmparser::DataSectionReader) -> Reencoded {
        for part in &self.parts {
            data.passive(part.bytes.iter().copied());
        }
        Ok(())
    }
}
