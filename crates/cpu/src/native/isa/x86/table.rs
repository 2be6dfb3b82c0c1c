//! The vector instructions that are used, each with its AVX2 and its AVX-512 encoding.

use super::native::{Form, Row};
use iced_x86::Code;

/// A row has a name, a form, the bytes of the lanes that a mask applies to (0 for none), and the encodings.
macro_rules! rows {
    ($($name:ident: $form:expr, $size:literal, $avx2:ident, $avx512:ident;)*) => {$(
        pub const $name: Row = {
            use Form::*;
            Row { form: $form, size: $size, avx2: Code::$avx2, avx512: Code::$avx512 }
        };
    )*};
}

rows! {
    // Floats.
    ADDPS: Commutative, 4, VEX_Vaddps_ymm_ymm_ymmm256, EVEX_Vaddps_zmm_k1z_zmm_zmmm512b32_er;
    ADDPD: Commutative, 8, VEX_Vaddpd_ymm_ymm_ymmm256, EVEX_Vaddpd_zmm_k1z_zmm_zmmm512b64_er;
    MULPS: Commutative, 4, VEX_Vmulps_ymm_ymm_ymmm256, EVEX_Vmulps_zmm_k1z_zmm_zmmm512b32_er;
    MULPD: Commutative, 8, VEX_Vmulpd_ymm_ymm_ymmm256, EVEX_Vmulpd_zmm_k1z_zmm_zmmm512b64_er;
    SUBPS: Plain, 4, VEX_Vsubps_ymm_ymm_ymmm256, EVEX_Vsubps_zmm_k1z_zmm_zmmm512b32_er;
    SUBPD: Plain, 8, VEX_Vsubpd_ymm_ymm_ymmm256, EVEX_Vsubpd_zmm_k1z_zmm_zmmm512b64_er;
    DIVPS: Plain, 4, VEX_Vdivps_ymm_ymm_ymmm256, EVEX_Vdivps_zmm_k1z_zmm_zmmm512b32_er;
    DIVPD: Plain, 8, VEX_Vdivpd_ymm_ymm_ymmm256, EVEX_Vdivpd_zmm_k1z_zmm_zmmm512b64_er;
    MINPS: Plain, 4, VEX_Vminps_ymm_ymm_ymmm256, EVEX_Vminps_zmm_k1z_zmm_zmmm512b32_sae;
    MINPD: Plain, 8, VEX_Vminpd_ymm_ymm_ymmm256, EVEX_Vminpd_zmm_k1z_zmm_zmmm512b64_sae;
    MAXPS: Plain, 4, VEX_Vmaxps_ymm_ymm_ymmm256, EVEX_Vmaxps_zmm_k1z_zmm_zmmm512b32_sae;
    MAXPD: Plain, 8, VEX_Vmaxpd_ymm_ymm_ymmm256, EVEX_Vmaxpd_zmm_k1z_zmm_zmmm512b64_sae;
    CMPPS: Plain, 0, VEX_Vcmpps_ymm_ymm_ymmm256_imm8, EVEX_Vcmpps_kr_k1_zmm_zmmm512b32_imm8_sae;
    CMPPD: Plain, 0, VEX_Vcmppd_ymm_ymm_ymmm256_imm8, EVEX_Vcmppd_kr_k1_zmm_zmmm512b64_imm8_sae;
    SQRTPS: Plain, 4, VEX_Vsqrtps_ymm_ymmm256, EVEX_Vsqrtps_zmm_k1z_zmmm512b32_er;
    SQRTPD: Plain, 8, VEX_Vsqrtpd_ymm_ymmm256, EVEX_Vsqrtpd_zmm_k1z_zmmm512b64_er;
    ROUNDPS: Plain, 4, VEX_Vroundps_ymm_ymmm256_imm8, EVEX_Vrndscaleps_zmm_k1z_zmmm512b32_imm8_sae;
    ROUNDPD: Plain, 8, VEX_Vroundpd_ymm_ymmm256_imm8, EVEX_Vrndscalepd_zmm_k1z_zmmm512b64_imm8_sae;

    // Integers.
    PADDB: Commutative, 1, VEX_Vpaddb_ymm_ymm_ymmm256, EVEX_Vpaddb_zmm_k1z_zmm_zmmm512;
    PADDW: Commutative, 2, VEX_Vpaddw_ymm_ymm_ymmm256, EVEX_Vpaddw_zmm_k1z_zmm_zmmm512;
    PADDD: Commutative, 4, VEX_Vpaddd_ymm_ymm_ymmm256, EVEX_Vpaddd_zmm_k1z_zmm_zmmm512b32;
    PADDQ: Commutative, 8, VEX_Vpaddq_ymm_ymm_ymmm256, EVEX_Vpaddq_zmm_k1z_zmm_zmmm512b64;
    PADDSB: Commutative, 1, VEX_Vpaddsb_ymm_ymm_ymmm256, EVEX_Vpaddsb_zmm_k1z_zmm_zmmm512;
    PADDSW: Commutative, 2, VEX_Vpaddsw_ymm_ymm_ymmm256, EVEX_Vpaddsw_zmm_k1z_zmm_zmmm512;
    PADDUSB: Commutative, 1, VEX_Vpaddusb_ymm_ymm_ymmm256, EVEX_Vpaddusb_zmm_k1z_zmm_zmmm512;
    PADDUSW: Commutative, 2, VEX_Vpaddusw_ymm_ymm_ymmm256, EVEX_Vpaddusw_zmm_k1z_zmm_zmmm512;
    PAVGB: Commutative, 1, VEX_Vpavgb_ymm_ymm_ymmm256, EVEX_Vpavgb_zmm_k1z_zmm_zmmm512;
    PAVGW: Commutative, 2, VEX_Vpavgw_ymm_ymm_ymmm256, EVEX_Vpavgw_zmm_k1z_zmm_zmmm512;
    PMULLW: Commutative, 2, VEX_Vpmullw_ymm_ymm_ymmm256, EVEX_Vpmullw_zmm_k1z_zmm_zmmm512;
    PMULLD: Commutative, 4, VEX_Vpmulld_ymm_ymm_ymmm256, EVEX_Vpmulld_zmm_k1z_zmm_zmmm512b32;
    PMULLQ: Commutative, 8, INVALID, EVEX_Vpmullq_zmm_k1z_zmm_zmmm512b64;
    PMULHW: Commutative, 2, VEX_Vpmulhw_ymm_ymm_ymmm256, EVEX_Vpmulhw_zmm_k1z_zmm_zmmm512;
    PMULHUW: Commutative, 2, VEX_Vpmulhuw_ymm_ymm_ymmm256, EVEX_Vpmulhuw_zmm_k1z_zmm_zmmm512;
    PMULDQ: Commutative, 8, VEX_Vpmuldq_ymm_ymm_ymmm256, EVEX_Vpmuldq_zmm_k1z_zmm_zmmm512b64;
    PMULUDQ: Commutative, 8, VEX_Vpmuludq_ymm_ymm_ymmm256, EVEX_Vpmuludq_zmm_k1z_zmm_zmmm512b64;
    PMADDWD: Commutative, 4, VEX_Vpmaddwd_ymm_ymm_ymmm256, EVEX_Vpmaddwd_zmm_k1z_zmm_zmmm512;
    PSADBW: Commutative, 0, VEX_Vpsadbw_ymm_ymm_ymmm256, EVEX_Vpsadbw_zmm_zmm_zmmm512;
    PMINSB: Commutative, 1, VEX_Vpminsb_ymm_ymm_ymmm256, EVEX_Vpminsb_zmm_k1z_zmm_zmmm512;
    PMINSW: Commutative, 2, VEX_Vpminsw_ymm_ymm_ymmm256, EVEX_Vpminsw_zmm_k1z_zmm_zmmm512;
    PMINSD: Commutative, 4, VEX_Vpminsd_ymm_ymm_ymmm256, EVEX_Vpminsd_zmm_k1z_zmm_zmmm512b32;
    PMINSQ: Commutative, 8, INVALID, EVEX_Vpminsq_zmm_k1z_zmm_zmmm512b64;
    PMINUB: Commutative, 1, VEX_Vpminub_ymm_ymm_ymmm256, EVEX_Vpminub_zmm_k1z_zmm_zmmm512;
    PMINUW: Commutative, 2, VEX_Vpminuw_ymm_ymm_ymmm256, EVEX_Vpminuw_zmm_k1z_zmm_zmmm512;
    PMINUD: Commutative, 4, VEX_Vpminud_ymm_ymm_ymmm256, EVEX_Vpminud_zmm_k1z_zmm_zmmm512b32;
    PMINUQ: Commutative, 8, INVALID, EVEX_Vpminuq_zmm_k1z_zmm_zmmm512b64;
    PMAXSB: Commutative, 1, VEX_Vpmaxsb_ymm_ymm_ymmm256, EVEX_Vpmaxsb_zmm_k1z_zmm_zmmm512;
    PMAXSW: Commutative, 2, VEX_Vpmaxsw_ymm_ymm_ymmm256, EVEX_Vpmaxsw_zmm_k1z_zmm_zmmm512;
    PMAXSD: Commutative, 4, VEX_Vpmaxsd_ymm_ymm_ymmm256, EVEX_Vpmaxsd_zmm_k1z_zmm_zmmm512b32;
    PMAXSQ: Commutative, 8, INVALID, EVEX_Vpmaxsq_zmm_k1z_zmm_zmmm512b64;
    PMAXUB: Commutative, 1, VEX_Vpmaxub_ymm_ymm_ymmm256, EVEX_Vpmaxub_zmm_k1z_zmm_zmmm512;
    PMAXUW: Commutative, 2, VEX_Vpmaxuw_ymm_ymm_ymmm256, EVEX_Vpmaxuw_zmm_k1z_zmm_zmmm512;
    PMAXUD: Commutative, 4, VEX_Vpmaxud_ymm_ymm_ymmm256, EVEX_Vpmaxud_zmm_k1z_zmm_zmmm512b32;
    PMAXUQ: Commutative, 8, INVALID, EVEX_Vpmaxuq_zmm_k1z_zmm_zmmm512b64;
    PSUBB: Plain, 1, VEX_Vpsubb_ymm_ymm_ymmm256, EVEX_Vpsubb_zmm_k1z_zmm_zmmm512;
    PSUBW: Plain, 2, VEX_Vpsubw_ymm_ymm_ymmm256, EVEX_Vpsubw_zmm_k1z_zmm_zmmm512;
    PSUBD: Plain, 4, VEX_Vpsubd_ymm_ymm_ymmm256, EVEX_Vpsubd_zmm_k1z_zmm_zmmm512b32;
    PSUBQ: Plain, 8, VEX_Vpsubq_ymm_ymm_ymmm256, EVEX_Vpsubq_zmm_k1z_zmm_zmmm512b64;
    PSUBSB: Plain, 1, VEX_Vpsubsb_ymm_ymm_ymmm256, EVEX_Vpsubsb_zmm_k1z_zmm_zmmm512;
    PSUBSW: Plain, 2, VEX_Vpsubsw_ymm_ymm_ymmm256, EVEX_Vpsubsw_zmm_k1z_zmm_zmmm512;
    PSUBUSB: Plain, 1, VEX_Vpsubusb_ymm_ymm_ymmm256, EVEX_Vpsubusb_zmm_k1z_zmm_zmmm512;
    PSUBUSW: Plain, 2, VEX_Vpsubusw_ymm_ymm_ymmm256, EVEX_Vpsubusw_zmm_k1z_zmm_zmmm512;
    PABSB: Plain, 1, VEX_Vpabsb_ymm_ymmm256, EVEX_Vpabsb_zmm_k1z_zmmm512;
    PABSW: Plain, 2, VEX_Vpabsw_ymm_ymmm256, EVEX_Vpabsw_zmm_k1z_zmmm512;
    PABSD: Plain, 4, VEX_Vpabsd_ymm_ymmm256, EVEX_Vpabsd_zmm_k1z_zmmm512b32;
    PABSQ: Plain, 8, INVALID, EVEX_Vpabsq_zmm_k1z_zmmm512b64;
    PLZCNTD: Plain, 4, INVALID, EVEX_Vplzcntd_zmm_k1z_zmmm512b32;
    PLZCNTQ: Plain, 8, INVALID, EVEX_Vplzcntq_zmm_k1z_zmmm512b64;
    PCMPEQB: Commutative, 0, VEX_Vpcmpeqb_ymm_ymm_ymmm256, INVALID;
    PCMPEQW: Commutative, 0, VEX_Vpcmpeqw_ymm_ymm_ymmm256, INVALID;
    PCMPEQD: Commutative, 0, VEX_Vpcmpeqd_ymm_ymm_ymmm256, INVALID;
    PCMPEQQ: Commutative, 0, VEX_Vpcmpeqq_ymm_ymm_ymmm256, INVALID;
    PCMPGTB: Plain, 0, VEX_Vpcmpgtb_ymm_ymm_ymmm256, INVALID;
    PCMPGTW: Plain, 0, VEX_Vpcmpgtw_ymm_ymm_ymmm256, INVALID;
    PCMPGTD: Plain, 0, VEX_Vpcmpgtd_ymm_ymm_ymmm256, INVALID;
    PCMPGTQ: Plain, 0, VEX_Vpcmpgtq_ymm_ymm_ymmm256, INVALID;
    PCMPB: Plain, 0, INVALID, EVEX_Vpcmpb_kr_k1_zmm_zmmm512_imm8;
    PCMPW: Plain, 0, INVALID, EVEX_Vpcmpw_kr_k1_zmm_zmmm512_imm8;
    PCMPD: Plain, 0, INVALID, EVEX_Vpcmpd_kr_k1_zmm_zmmm512b32_imm8;
    PCMPQ: Plain, 0, INVALID, EVEX_Vpcmpq_kr_k1_zmm_zmmm512b64_imm8;
    PCMPUB: Plain, 0, INVALID, EVEX_Vpcmpub_kr_k1_zmm_zmmm512_imm8;
    PCMPUW: Plain, 0, INVALID, EVEX_Vpcmpuw_kr_k1_zmm_zmmm512_imm8;
    PCMPUD: Plain, 0, INVALID, EVEX_Vpcmpud_kr_k1_zmm_zmmm512b32_imm8;
    PCMPUQ: Plain, 0, INVALID, EVEX_Vpcmpuq_kr_k1_zmm_zmmm512b64_imm8;

    // Shifts, by a constant and by lanes.
    PSLLW: InRegisters, 2, VEX_Vpsllw_ymm_ymm_imm8, EVEX_Vpsllw_zmm_k1z_zmmm512_imm8;
    PSLLD: InRegisters, 4, VEX_Vpslld_ymm_ymm_imm8, EVEX_Vpslld_zmm_k1z_zmmm512b32_imm8;
    PSLLQ: InRegisters, 8, VEX_Vpsllq_ymm_ymm_imm8, EVEX_Vpsllq_zmm_k1z_zmmm512b64_imm8;
    PSRLW: InRegisters, 2, VEX_Vpsrlw_ymm_ymm_imm8, EVEX_Vpsrlw_zmm_k1z_zmmm512_imm8;
    PSRLD: InRegisters, 4, VEX_Vpsrld_ymm_ymm_imm8, EVEX_Vpsrld_zmm_k1z_zmmm512b32_imm8;
    PSRLQ: InRegisters, 8, VEX_Vpsrlq_ymm_ymm_imm8, EVEX_Vpsrlq_zmm_k1z_zmmm512b64_imm8;
    PSRAW: InRegisters, 2, VEX_Vpsraw_ymm_ymm_imm8, EVEX_Vpsraw_zmm_k1z_zmmm512_imm8;
    PSRAD: InRegisters, 4, VEX_Vpsrad_ymm_ymm_imm8, EVEX_Vpsrad_zmm_k1z_zmmm512b32_imm8;
    PSRAQ: InRegisters, 8, INVALID, EVEX_Vpsraq_zmm_k1z_zmmm512b64_imm8;
    PSLLVW: Plain, 2, INVALID, EVEX_Vpsllvw_zmm_k1z_zmm_zmmm512;
    PSLLVD: Plain, 4, VEX_Vpsllvd_ymm_ymm_ymmm256, EVEX_Vpsllvd_zmm_k1z_zmm_zmmm512b32;
    PSLLVQ: Plain, 8, VEX_Vpsllvq_ymm_ymm_ymmm256, EVEX_Vpsllvq_zmm_k1z_zmm_zmmm512b64;
    PSRLVW: Plain, 2, INVALID, EVEX_Vpsrlvw_zmm_k1z_zmm_zmmm512;
    PSRLVD: Plain, 4, VEX_Vpsrlvd_ymm_ymm_ymmm256, EVEX_Vpsrlvd_zmm_k1z_zmm_zmmm512b32;
    PSRLVQ: Plain, 8, VEX_Vpsrlvq_ymm_ymm_ymmm256, EVEX_Vpsrlvq_zmm_k1z_zmm_zmmm512b64;
    PSRAVW: Plain, 2, INVALID, EVEX_Vpsravw_zmm_k1z_zmm_zmmm512;
    PSRAVD: Plain, 4, VEX_Vpsravd_ymm_ymm_ymmm256, EVEX_Vpsravd_zmm_k1z_zmm_zmmm512b32;
    PSRAVQ: Plain, 8, INVALID, EVEX_Vpsravq_zmm_k1z_zmm_zmmm512b64;

    // Bits.
    PAND: Commutative, 0, VEX_Vpand_ymm_ymm_ymmm256, EVEX_Vpandd_zmm_k1z_zmm_zmmm512b32;
    POR: Commutative, 0, VEX_Vpor_ymm_ymm_ymmm256, EVEX_Vpord_zmm_k1z_zmm_zmmm512b32;
    PXOR: Commutative, 0, VEX_Vpxor_ymm_ymm_ymmm256, EVEX_Vpxord_zmm_k1z_zmm_zmmm512b32;
    PANDN: Plain, 0, VEX_Vpandn_ymm_ymm_ymmm256, EVEX_Vpandnd_zmm_k1z_zmm_zmmm512b32;
    PTERNLOGD: Logic(0), 0, INVALID, EVEX_Vpternlogd_zmm_k1z_zmm_zmmm512b32_imm8;
    PBLENDVB: Plain, 0, VEX_Vpblendvb_ymm_ymm_ymmm256_ymm, INVALID;
    BLENDVPS: Plain, 0, VEX_Vblendvps_ymm_ymm_ymmm256_ymm, INVALID;
    BLENDVPD: Plain, 0, VEX_Vblendvpd_ymm_ymm_ymmm256_ymm, INVALID;
    PBLENDMB: Plain, 1, INVALID, EVEX_Vpblendmb_zmm_k1z_zmm_zmmm512;
    PBLENDMW: Plain, 2, INVALID, EVEX_Vpblendmw_zmm_k1z_zmm_zmmm512;
    PBLENDMD: Plain, 4, INVALID, EVEX_Vpblendmd_zmm_k1z_zmm_zmmm512b32;
    PBLENDMQ: Plain, 8, INVALID, EVEX_Vpblendmq_zmm_k1z_zmm_zmmm512b64;

    // Conversions.
    CVTDQ2PS: Plain, 4, VEX_Vcvtdq2ps_ymm_ymmm256, EVEX_Vcvtdq2ps_zmm_k1z_zmmm512b32_er;
    CVTUDQ2PS: Plain, 4, INVALID, EVEX_Vcvtudq2ps_zmm_k1z_zmmm512b32_er;
    CVTQQ2PD: Plain, 8, INVALID, EVEX_Vcvtqq2pd_zmm_k1z_zmmm512b64_er;
    CVTUQQ2PD: Plain, 8, INVALID, EVEX_Vcvtuqq2pd_zmm_k1z_zmmm512b64_er;
    CVTPS2DQ: Plain, 4, VEX_Vcvtps2dq_ymm_ymmm256, EVEX_Vcvtps2dq_zmm_k1z_zmmm512b32_er;
    CVTTPS2DQ: Plain, 4, VEX_Vcvttps2dq_ymm_ymmm256, EVEX_Vcvttps2dq_zmm_k1z_zmmm512b32_sae;
    CVTTPS2UDQ: Plain, 4, INVALID, EVEX_Vcvttps2udq_zmm_k1z_zmmm512b32_sae;
    CVTTPD2QQ: Plain, 8, INVALID, EVEX_Vcvttpd2qq_zmm_k1z_zmmm512b64_sae;
    CVTTPD2UQQ: Plain, 8, INVALID, EVEX_Vcvttpd2uqq_zmm_k1z_zmmm512b64_sae;
    CVTPS2PD: Widening(2), 8, VEX_Vcvtps2pd_ymm_xmmm128, EVEX_Vcvtps2pd_zmm_k1z_ymmm256b32_sae;
    CVTDQ2PD: Widening(2), 8, VEX_Vcvtdq2pd_ymm_xmmm128, EVEX_Vcvtdq2pd_zmm_k1z_ymmm256b32_er;
    CVTUDQ2PD: Widening(2), 8, INVALID, EVEX_Vcvtudq2pd_zmm_k1z_ymmm256b32_er;
    PMOVSXBW: Widening(2), 2, VEX_Vpmovsxbw_ymm_xmmm128, EVEX_Vpmovsxbw_zmm_k1z_ymmm256;
    PMOVSXWD: Widening(2), 4, VEX_Vpmovsxwd_ymm_xmmm128, EVEX_Vpmovsxwd_zmm_k1z_ymmm256;
    PMOVSXDQ: Widening(2), 8, VEX_Vpmovsxdq_ymm_xmmm128, EVEX_Vpmovsxdq_zmm_k1z_ymmm256;
    PMOVZXBW: Widening(2), 2, VEX_Vpmovzxbw_ymm_xmmm128, EVEX_Vpmovzxbw_zmm_k1z_ymmm256;
    PMOVZXWD: Widening(2), 4, VEX_Vpmovzxwd_ymm_xmmm128, EVEX_Vpmovzxwd_zmm_k1z_ymmm256;
    PMOVZXDQ: Widening(2), 8, VEX_Vpmovzxdq_ymm_xmmm128, EVEX_Vpmovzxdq_zmm_k1z_ymmm256;
    PMOVSXBD: Widening(4), 4, VEX_Vpmovsxbd_ymm_xmmm64, EVEX_Vpmovsxbd_zmm_k1z_xmmm128;
    PMOVSXWQ: Widening(4), 8, VEX_Vpmovsxwq_ymm_xmmm64, EVEX_Vpmovsxwq_zmm_k1z_xmmm128;
    PMOVZXBD: Widening(4), 4, VEX_Vpmovzxbd_ymm_xmmm64, EVEX_Vpmovzxbd_zmm_k1z_xmmm128;
    PMOVZXWQ: Widening(4), 8, VEX_Vpmovzxwq_ymm_xmmm64, EVEX_Vpmovzxwq_zmm_k1z_xmmm128;
    PMOVSXBQ: Widening(8), 8, VEX_Vpmovsxbq_ymm_xmmm32, EVEX_Vpmovsxbq_zmm_k1z_xmmm64;
    PMOVZXBQ: Widening(8), 8, VEX_Vpmovzxbq_ymm_xmmm32, EVEX_Vpmovzxbq_zmm_k1z_xmmm64;
    CVTPD2PS: Narrowing, 0, VEX_Vcvtpd2ps_xmm_ymmm256, EVEX_Vcvtpd2ps_ymm_k1z_zmmm512b64_er;
    CVTTPD2DQ: Narrowing, 0, VEX_Vcvttpd2dq_xmm_ymmm256, EVEX_Vcvttpd2dq_ymm_k1z_zmmm512b64_sae;
    CVTQQ2PS: Narrowing, 0, INVALID, EVEX_Vcvtqq2ps_ymm_k1z_zmmm512b64_er;
    CVTUQQ2PS: Narrowing, 0, INVALID, EVEX_Vcvtuqq2ps_ymm_k1z_zmmm512b64_er;
    PACKSSWB: Plain, 0, VEX_Vpacksswb_ymm_ymm_ymmm256, EVEX_Vpacksswb_zmm_k1z_zmm_zmmm512;
    PACKSSDW: Plain, 0, VEX_Vpackssdw_ymm_ymm_ymmm256, EVEX_Vpackssdw_zmm_k1z_zmm_zmmm512b32;
    PACKUSWB: Plain, 0, VEX_Vpackuswb_ymm_ymm_ymmm256, EVEX_Vpackuswb_zmm_k1z_zmm_zmmm512;
    PACKUSDW: Plain, 0, VEX_Vpackusdw_ymm_ymm_ymmm256, EVEX_Vpackusdw_zmm_k1z_zmm_zmmm512b32;

    // Shuffles.
    PSHUFB: Plain, 1, VEX_Vpshufb_ymm_ymm_ymmm256, EVEX_Vpshufb_zmm_k1z_zmm_zmmm512;
    PERMB: Plain, 1, INVALID, EVEX_Vpermb_zmm_k1z_zmm_zmmm512;
    PERMW: Plain, 2, INVALID, EVEX_Vpermw_zmm_k1z_zmm_zmmm512;
    PERMD: Plain, 4, VEX_Vpermd_ymm_ymm_ymmm256, EVEX_Vpermd_zmm_k1z_zmm_zmmm512b32;
    PUNPCKLBW: Plain, 1, VEX_Vpunpcklbw_ymm_ymm_ymmm256, EVEX_Vpunpcklbw_zmm_k1z_zmm_zmmm512;
    PUNPCKLWD: Plain, 2, VEX_Vpunpcklwd_ymm_ymm_ymmm256, EVEX_Vpunpcklwd_zmm_k1z_zmm_zmmm512;
    PUNPCKLDQ: Plain, 4, VEX_Vpunpckldq_ymm_ymm_ymmm256, EVEX_Vpunpckldq_zmm_k1z_zmm_zmmm512b32;
    PUNPCKLQDQ: Plain, 8, VEX_Vpunpcklqdq_ymm_ymm_ymmm256, EVEX_Vpunpcklqdq_zmm_k1z_zmm_zmmm512b64;
    PUNPCKHBW: Plain, 1, VEX_Vpunpckhbw_ymm_ymm_ymmm256, EVEX_Vpunpckhbw_zmm_k1z_zmm_zmmm512;
    PUNPCKHWD: Plain, 2, VEX_Vpunpckhwd_ymm_ymm_ymmm256, EVEX_Vpunpckhwd_zmm_k1z_zmm_zmmm512;
    PUNPCKHDQ: Plain, 4, VEX_Vpunpckhdq_ymm_ymm_ymmm256, EVEX_Vpunpckhdq_zmm_k1z_zmm_zmmm512b32;
    PUNPCKHQDQ: Plain, 8, VEX_Vpunpckhqdq_ymm_ymm_ymmm256, EVEX_Vpunpckhqdq_zmm_k1z_zmm_zmmm512b64;
    ALIGNQ: Plain, 8, INVALID, EVEX_Valignq_zmm_k1z_zmm_zmmm512b64_imm8;
    PERM2I128: Plain, 0, VEX_Vperm2i128_ymm_ymm_ymmm256_imm8, INVALID;
    PERMQ: Plain, 8, VEX_Vpermq_ymm_ymmm256_imm8, EVEX_Vpermq_zmm_k1z_zmm_zmmm512b64;
    PSHUFD: Plain, 4, VEX_Vpshufd_ymm_ymmm256_imm8, EVEX_Vpshufd_zmm_k1z_zmmm512b32_imm8;
    PERMT2B: Permute, 1, INVALID, EVEX_Vpermt2b_zmm_k1z_zmm_zmmm512;
    PERMT2W: Permute, 2, INVALID, EVEX_Vpermt2w_zmm_k1z_zmm_zmmm512;
    PERMT2D: Permute, 4, INVALID, EVEX_Vpermt2d_zmm_k1z_zmm_zmmm512b32;
    PERMT2Q: Permute, 8, INVALID, EVEX_Vpermt2q_zmm_k1z_zmm_zmmm512b64;
    PERMI2B: Permute, 1, INVALID, EVEX_Vpermi2b_zmm_k1z_zmm_zmmm512;
    PERMI2W: Permute, 2, INVALID, EVEX_Vpermi2w_zmm_k1z_zmm_zmmm512;
    PERMI2D: Permute, 4, INVALID, EVEX_Vpermi2d_zmm_k1z_zmm_zmmm512b32;
    PERMI2Q: Permute, 8, INVALID, EVEX_Vpermi2q_zmm_k1z_zmm_zmmm512b64;
    INSERTI128: Inserting, 0, VEX_Vinserti128_ymm_ymm_xmmm128_imm8, EVEX_Vinserti64x4_zmm_k1z_zmm_ymmm256_imm8;
    EXTRACTI128: Extracting, 0, VEX_Vextracti128_xmmm128_ymm_imm8, EVEX_Vextracti64x4_ymmm256_k1z_zmm_imm8;
    PBROADCASTB: Broadcasting, 1, VEX_Vpbroadcastb_ymm_xmmm8, EVEX_Vpbroadcastb_zmm_k1z_xmmm8;
    PBROADCASTW: Broadcasting, 2, VEX_Vpbroadcastw_ymm_xmmm16, EVEX_Vpbroadcastw_zmm_k1z_xmmm16;
    PBROADCASTD: Broadcasting, 4, VEX_Vpbroadcastd_ymm_xmmm32, EVEX_Vpbroadcastd_zmm_k1z_xmmm32;
    PBROADCASTQ: Broadcasting, 8, VEX_Vpbroadcastq_ymm_xmmm64, EVEX_Vpbroadcastq_zmm_k1z_xmmm64;
    PBROADCASTB_GENERAL: Broadcasting, 1, INVALID, EVEX_Vpbroadcastb_zmm_k1z_r32;
    PBROADCASTW_GENERAL: Broadcasting, 2, INVALID, EVEX_Vpbroadcastw_zmm_k1z_r32;
    PBROADCASTD_GENERAL: Broadcasting, 4, INVALID, EVEX_Vpbroadcastd_zmm_k1z_r32;
    PBROADCASTQ_GENERAL: Broadcasting, 8, INVALID, EVEX_Vpbroadcastq_zmm_k1z_r64;

    // Masked loads and stores.
    MOVDQU8_LOAD: InRegisters, 1, INVALID, EVEX_Vmovdqu8_zmm_k1z_zmmm512;
    MOVDQU16_LOAD: InRegisters, 2, INVALID, EVEX_Vmovdqu16_zmm_k1z_zmmm512;
    MASKMOVPS_LOAD: InRegisters, 4, VEX_Vmaskmovps_ymm_ymm_m256, EVEX_Vmovdqu32_zmm_k1z_zmmm512;
    MASKMOVPD_LOAD: InRegisters, 8, VEX_Vmaskmovpd_ymm_ymm_m256, EVEX_Vmovdqu64_zmm_k1z_zmmm512;
    MOVDQU8_STORE: InRegisters, 1, INVALID, EVEX_Vmovdqu8_zmmm512_k1z_zmm;
    MOVDQU16_STORE: InRegisters, 2, INVALID, EVEX_Vmovdqu16_zmmm512_k1z_zmm;
    MASKMOVPS_STORE: InRegisters, 4, VEX_Vmaskmovps_m256_ymm_ymm, EVEX_Vmovdqu32_zmmm512_k1z_zmm;
    MASKMOVPD_STORE: InRegisters, 8, VEX_Vmaskmovpd_m256_ymm_ymm, EVEX_Vmovdqu64_zmmm512_k1z_zmm;

    // Multiply-adds, by the position of the addend.
    FMADD231PS: Fused, 4, VEX_Vfmadd231ps_ymm_ymm_ymmm256, EVEX_Vfmadd231ps_zmm_k1z_zmm_zmmm512b32_er;
    FMADD132PS: Fused, 4, VEX_Vfmadd132ps_ymm_ymm_ymmm256, EVEX_Vfmadd132ps_zmm_k1z_zmm_zmmm512b32_er;
    FMADD213PS: Fused, 4, VEX_Vfmadd213ps_ymm_ymm_ymmm256, EVEX_Vfmadd213ps_zmm_k1z_zmm_zmmm512b32_er;
    FNMADD231PS: Fused, 4, VEX_Vfnmadd231ps_ymm_ymm_ymmm256, EVEX_Vfnmadd231ps_zmm_k1z_zmm_zmmm512b32_er;
    FNMADD132PS: Fused, 4, VEX_Vfnmadd132ps_ymm_ymm_ymmm256, EVEX_Vfnmadd132ps_zmm_k1z_zmm_zmmm512b32_er;
    FNMADD213PS: Fused, 4, VEX_Vfnmadd213ps_ymm_ymm_ymmm256, EVEX_Vfnmadd213ps_zmm_k1z_zmm_zmmm512b32_er;
    FMSUB231PS: Fused, 4, VEX_Vfmsub231ps_ymm_ymm_ymmm256, EVEX_Vfmsub231ps_zmm_k1z_zmm_zmmm512b32_er;
    FMSUB132PS: Fused, 4, VEX_Vfmsub132ps_ymm_ymm_ymmm256, EVEX_Vfmsub132ps_zmm_k1z_zmm_zmmm512b32_er;
    FMSUB213PS: Fused, 4, VEX_Vfmsub213ps_ymm_ymm_ymmm256, EVEX_Vfmsub213ps_zmm_k1z_zmm_zmmm512b32_er;
    FNMSUB231PS: Fused, 4, VEX_Vfnmsub231ps_ymm_ymm_ymmm256, EVEX_Vfnmsub231ps_zmm_k1z_zmm_zmmm512b32_er;
    FNMSUB132PS: Fused, 4, VEX_Vfnmsub132ps_ymm_ymm_ymmm256, EVEX_Vfnmsub132ps_zmm_k1z_zmm_zmmm512b32_er;
    FNMSUB213PS: Fused, 4, VEX_Vfnmsub213ps_ymm_ymm_ymmm256, EVEX_Vfnmsub213ps_zmm_k1z_zmm_zmmm512b32_er;
    FMADD231PD: Fused, 8, VEX_Vfmadd231pd_ymm_ymm_ymmm256, EVEX_Vfmadd231pd_zmm_k1z_zmm_zmmm512b64_er;
    FMADD132PD: Fused, 8, VEX_Vfmadd132pd_ymm_ymm_ymmm256, EVEX_Vfmadd132pd_zmm_k1z_zmm_zmmm512b64_er;
    FMADD213PD: Fused, 8, VEX_Vfmadd213pd_ymm_ymm_ymmm256, EVEX_Vfmadd213pd_zmm_k1z_zmm_zmmm512b64_er;
    FNMADD231PD: Fused, 8, VEX_Vfnmadd231pd_ymm_ymm_ymmm256, EVEX_Vfnmadd231pd_zmm_k1z_zmm_zmmm512b64_er;
    FNMADD132PD: Fused, 8, VEX_Vfnmadd132pd_ymm_ymm_ymmm256, EVEX_Vfnmadd132pd_zmm_k1z_zmm_zmmm512b64_er;
    FNMADD213PD: Fused, 8, VEX_Vfnmadd213pd_ymm_ymm_ymmm256, EVEX_Vfnmadd213pd_zmm_k1z_zmm_zmmm512b64_er;
    FMSUB231PD: Fused, 8, VEX_Vfmsub231pd_ymm_ymm_ymmm256, EVEX_Vfmsub231pd_zmm_k1z_zmm_zmmm512b64_er;
    FMSUB132PD: Fused, 8, VEX_Vfmsub132pd_ymm_ymm_ymmm256, EVEX_Vfmsub132pd_zmm_k1z_zmm_zmmm512b64_er;
    FMSUB213PD: Fused, 8, VEX_Vfmsub213pd_ymm_ymm_ymmm256, EVEX_Vfmsub213pd_zmm_k1z_zmm_zmmm512b64_er;
    FNMSUB231PD: Fused, 8, VEX_Vfnmsub231pd_ymm_ymm_ymmm256, EVEX_Vfnmsub231pd_zmm_k1z_zmm_zmmm512b64_er;
    FNMSUB132PD: Fused, 8, VEX_Vfnmsub132pd_ymm_ymm_ymmm256, EVEX_Vfnmsub132pd_zmm_k1z_zmm_zmmm512b64_er;
    FNMSUB213PD: Fused, 8, VEX_Vfnmsub213pd_ymm_ymm_ymmm256, EVEX_Vfnmsub213pd_zmm_k1z_zmm_zmmm512b64_er;
}
