use super::*;

fn subtarget(triple: &str, cpu: &str, features: &[&str]) -> Subtarget {
    let triple = Triple::parse(triple).unwrap();
    let features: Vec<String> = features.iter().map(|feature| feature.to_string()).collect();
    Subtarget::new(Target::get(triple.arch).unwrap(), triple, cpu, &features)
}

#[test]
fn every_name_leads_back_to_its_entry() {
    for target in Arch::ALL.map(|arch| Target::get(arch).unwrap()) {
        for &(opcode, name) in Opcode::SHARED {
            assert_eq!(target.opcode_name(opcode), name);
        }
        for opcode in target.opcodes() {
            assert_eq!(target.opcode_named(target.opcode_name(opcode)), Some(opcode));
        }
        for reg in target.phys_regs() {
            assert_eq!(target.reg_named(target.reg_name(reg)), Some(reg));
            assert!(target.units(reg).is_sorted());
        }
    }
}

#[test]
fn lanes_move_in_and_out_of_a_part() {
    let target = Target::get(Arch::Amdgpu).unwrap();
    let index = |name| target.sub_index_named(name).unwrap();
    assert_eq!(target.compose(index("sub2_sub3"), index("sub1")), index("sub3"));
    assert_eq!(target.lanes_outward(index("sub2_sub3"), LaneMask(0xC)), LaneMask(0xC0));
    assert_eq!(target.lanes_inward(index("sub2_sub3"), LaneMask(0xCF)), LaneMask(0xC));
    let tuple = target.reg_named("vgpr4_vgpr5_vgpr6_vgpr7").unwrap();
    assert_eq!(target.sub_reg(tuple, index("sub2_sub3")), target.reg_named("vgpr6_vgpr7"));
}

#[test]
fn classes_relate_through_indexes() {
    let target = Target::get(Arch::X86).unwrap();
    let class = |name| target.class_named(name).unwrap();
    let high_byte = target.sub_index_named("sub_8bit_hi").unwrap();
    assert_eq!(target.sub_class_with_index(class("gr32"), high_byte), Some(class("gr32_abcd")));
    assert_eq!(
        target.matching_super_class(class("gr64"), class("gr8"), high_byte),
        Some(class("gr64_abcd"))
    );
    assert_eq!(target.common_sub_class(class("gr32"), class("gr64")), None);
}

#[test]
fn cpus_and_features_choose_the_facts() {
    assert!(subtarget("amdgcn", "gfx1100", &[]).has_feature("wavefrontsize32"));
    assert!(!subtarget("amdgcn", "gfx1100", &["+wavefrontsize64"]).has_feature("wavefrontsize32"));
    assert!(subtarget("amdgcn", "gfx900", &[]).tracks_lanes);
    assert!(!subtarget("x86_64--", "", &[]).tracks_lanes);
    assert!(!subtarget("x86_64--", "haswell", &["-sse4.1"]).has_feature("avx2"));

    let vector_bits = |length| {
        let hvx = subtarget("hexagon", "hexagonv66", &["+hvx", length]);
        hvx.class_bits(hvx.target.class_named("hvxvr").unwrap())
    };
    assert_eq!((vector_bits("+hvx-length64b"), vector_bits("+hvx-length128b")), (512, 1024));

    let is_reserved = |triple, name| {
        let subtarget = subtarget(triple, "", &[]);
        subtarget.reserved(false).contains(subtarget.target.reg_named(name).unwrap())
    };
    assert!(is_reserved("i686-linux", "r8") && !is_reserved("x86_64-linux", "r8"));
    assert!(is_reserved("arm64-apple-ios", "x18") && !is_reserved("aarch64-linux-gnu", "x18"));
}

#[test]
fn an_alias_of_a_cpu_has_its_features() {
    let features = |cpu| {
        let subtarget = subtarget("aarch64", cpu, &[]);
        assert!(subtarget.target.cpu_names().any(|known| known == cpu), "{cpu}");
        Vec::from_iter(subtarget.target.feature_names().filter(|it| subtarget.has_feature(it)))
    };
    assert_eq!(features("apple-m1"), features("apple-a14"));
    assert_eq!(features("cyclone"), features("apple-a7"));
    assert_ne!(features("apple-m1"), features("cyclone"));
}

#[test]
fn a_cut_table_file_is_refused() {
    let whole = include_bytes!("../../data/systemz.bin");
    assert!(Target::install(Arch::SystemZ, &whole[..whole.len() / 2]).is_err());
}

fn info_of(arch: Arch, name: &str) -> OpcodeInfo {
    let target = Target::get(arch).unwrap();
    target.info(target.opcode_named(name).unwrap())
}

#[test]
fn operands_have_llvms_names() {
    let load = info_of(Arch::Amdgpu, "GLOBAL_STORE_DWORD_SADDR");
    let positions = ["vaddr", "vdata", "saddr", "offset", "src0"].map(|it| load.named_operand(it));
    assert_eq!(positions, [Some(0), Some(1), Some(2), Some(3), None]);
    assert_eq!(info_of(Arch::Amdgpu, "V_ADD_CO_U32_e64").named_operand("sdst"), Some(1));
    assert_eq!(info_of(Arch::RiscV, "FADD_S").named_operand("frm"), Some(3));
    assert_eq!(info_of(Arch::X86, "ADD32rr").named_operand("src0"), None);
}

#[test]
fn opcodes_are_related_as_in_llvm() {
    let related = |arch, name, relation| {
        let opcode = info_of(arch, name).related(relation)?;
        Some(Target::get(arch).unwrap().opcode_name(opcode))
    };
    assert_eq!(related(Arch::X86, "ADD32rm", Relation::Unfolded), Some("ADD32rr"));
    assert_eq!(related(Arch::X86, "ADD32rr", Relation::Unfolded), None);
    assert_eq!(related(Arch::Arm, "LDRi12", Relation::Unfolded), None);
    let untied = related(Arch::Amdgpu, "V_MFMA_F32_32X32X1F32_mac_e64", Relation::ThreeAddress);
    assert_eq!(untied, Some("V_MFMA_F32_32X32X1F32_e64"));
}

#[test]
fn a_feature_that_reserves_a_register_has_its_effect() {
    let is_reserved = |triple, features: &[&str], name| {
        let subtarget = subtarget(triple, "", features);
        subtarget.reserved(false).contains(subtarget.target.reg_named(name).unwrap())
    };
    for (triple, feature, name) in [
        ("aarch64", "+reserve-x20", "x20"),
        ("aarch64", "+reserve-x20", "w20"),
        ("riscv64", "+reserve-x9", "x9"),
        ("sparc", "+reserve-l3", "l3"),
        ("armv7a", "+reserve-r9", "r9"),
    ] {
        assert!(is_reserved(triple, &[feature], name), "{triple} {feature}");
        assert!(!is_reserved(triple, &[], name), "{triple} {name}");
    }
}

#[test]
fn parts_have_the_names_that_operands_use() {
    let parts = |triple, class, cut: Option<&str>| {
        let subtarget = subtarget(triple, "", &[]);
        let target = subtarget.target;
        let layout = LaneLayout::new(&subtarget, target.class_named(class).unwrap());
        let cuts = Vec::from_iter(cut.map(|it| layout.lanes(target.sub_index_named(it).unwrap())));
        let mut names = Vec::from_iter(layout.parts(&cuts).into_iter().map(|part| part.1));
        names.sort();
        names.join(" ")
    };
    assert_eq!(parts("aarch64", "zpr2", None), "zsub0 zsub1");
    assert_eq!(parts("aarch64", "qqq", None), "qsub0 qsub1 qsub2");
    assert_eq!(parts("aarch64", "dd", None), "dsub0 dsub1");
    assert_eq!(parts("aarch64", "qq", Some("dsub")), "dsub dsub_hi qsub1");
    assert_eq!(parts("amdgcn", "vreg_96", None), "sub0 sub1 sub2");
    assert_eq!(parts("amdgcn", "vreg_64", Some("lo16")), "hi16 lo16 sub1");
    assert_eq!(parts("riscv64", "vrm2", None), "sub_vrm1_0 sub_vrm1_1");
    assert_eq!(parts("riscv64", "gpr", None), "");
    assert_eq!(parts("avr", "dregs", Some("sub_lo")), "sub_hi sub_lo");
}

#[test]
fn every_cpu_has_a_profile_that_fits() {
    let triples = [
        "x86_64-linux-gnu",
        "aarch64-linux-gnu",
        "armv7-linux-gnueabihf",
        "thumbv8.1m.main-none-eabihf",
        "riscv32",
        "riscv64",
        "powerpc64le-linux-gnu",
        "s390x-linux-gnu",
        "hexagon",
        "amdgcn-amd-amdhsa",
    ];
    let mut misfits = Vec::new();
    for triple in triples {
        let target = subtarget(triple, "", &[]).target;
        for cpu in target.cpu_names() {
            let subtarget = subtarget(triple, cpu, &[]);
            // That one only changes the order of allocation.
            let features = target.feature_names().filter(|&it| it != "wide-stride-vfp");
            let ignored = features.filter(|it| subtarget.ignores_feature(it));
            misfits.extend(ignored.map(|feature| format!("{triple} {feature} {cpu}")));
        }
    }
    assert!(misfits.is_empty(), "{}", misfits.join("\n"));
    let short = subtarget("armv7-linux-gnueabihf", "", &["+vfp3d16", "-d32"]);
    assert!(short.reserved(false).contains(short.target.reg_named("d16").unwrap()));
}
