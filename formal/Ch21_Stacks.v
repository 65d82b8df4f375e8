(** Chapter 21: through a stack of blocks, sizes add and errors multiply. *)
From Lemmaformer Require Export Ch18_Attention.

(** * Definitions *)

(** The d × d matrix W_O^k W_V^k of head k. *)
Definition output_value (m : nat) (B : PreLNBlock R) (k : nat) : nat -> token :=
  fun i c => Sum m (fun a =>
    weight (AO B) i (k * m + a)%nat * weight (AV B) (k * m + a)%nat c).

(** The number c is the lemma's, or larger: its norms are replaced by any
    bounds on them. As in chapter 20, attention has no biases. *)
Definition step_bound (d H m W : nat) (eps : R) (B : PreLNBlock R) (c : R) :=
  (forall r, bias (AV B) r = 0 /\ bias (AO B) r = 0) /\
  exists r1 r2 ov w1 w2,
    (forall x, norm d (layer_norm d eps (LN1 B) x) <= r1) /\
    (forall x, norm d (layer_norm d eps (LN2 B) x) <= r2) /\
    (forall k, (k < H)%nat -> op_norm_le d d (output_value m B k) (ov k)) /\
    op_norm_le W d (weight (AF1 B)) w1 /\ op_norm_le d W (weight (AF2 B)) w2 /\
    r1 * Sum H ov + norm d (bias (AF2 B))
    + w2 * (r2 * w1 + norm W (bias (AF1 B))) <= c.

(** The first k of the maps f 0, f 1, ..., applied in turn. *)
Fixpoint in_turn {A} (f : nat -> A -> A) (k : nat) (x : A) : A :=
  match k with O => x | S k => f k (in_turn f k x) end.

(** * Sizes add *)

Lemma stacked_head_entry d m L sees Q K V Z j h a : (a < m)%nat ->
  stacked_heads d m L sees Q K V Z j (h * m + a)%nat =
  attention m L sees (head_part d m h Q Z) (head_part d m h K Z)
    (head_part d m h V Z) j a.
Proof.
  intros Ha.
  unfold stacked_heads.
  now rewrite <- (Nat.div_unique (h * m + a) m h a),
    <- (Nat.mod_unique (h * m + a) m h a) by lia.
Qed.

Lemma affine_short n d A w z r : op_norm_le n d (weight A) w -> norm d z <= r ->
  norm n (affine d A z) <= w * r + norm n (bias A).
Proof.
  intros [Hw stretch] short.
  eapply Rle_trans; [apply norm_plus|].
  apply Rplus_le_compat_r.
  eapply Rle_trans; [apply stretch | now apply Rmult_le_compat_l].
Qed.

(** ReLU does not lengthen a vector. *)
Lemma relu_shorter d x : norm d (fun i => relu (x i)) <= norm d x.
Proof.
  rewrite <- Rmult_1_l.
  apply norm_le_scaled; [lra|].
  intros i _.
  unfold relu, Rmax.
  destruct Rle_dec; abs.
Qed.

(** Head k adds W_O^k W_V^k times a weighted average of the tokens. *)
Lemma mhsa_short d H m L B Z j r ov : (j < L)%nat ->
  (forall r, bias (AV B) r = 0 /\ bias (AO B) r = 0) ->
  (forall l, norm d (Z l) <= r) ->
  (forall k, (k < H)%nat -> op_norm_le d d (output_value m B k) (ov k)) ->
  norm d (mhsa d H m L no_mask (AQ B) (AK B) (AV B) (AO B) Z j) <= r * Sum H ov.
Proof.
  intros Hj unbiased short products.
  set (p k := masked_softmax L (no_mask j) (fun l =>
    dot m (head_part d m k (AQ B) Z j) (head_part d m k (AK B) Z l)
    / sqrt (INR m))).
  rewrite (norm_ext _ _ (fun i => Sum H (fun k =>
    Sum L (fun l => p k l * times d (output_value m B k) (Z l) i)))).
  - eapply Rle_trans; [apply norm_Sum|].
    rewrite <- Sum_scal.
    apply Sum_le.
    intros k Hk.
    destruct (products k Hk) as [nonneg stretch].
    eapply Rle_trans; [apply (norm_combination d L (p k) _ (r * ov k))|].
    + intros l _.
      eapply Rle_trans; [apply stretch|].
      rewrite Rmult_comm.
      now apply Rmult_le_compat_r.
    + rewrite probabilities_abs; [lra|].
      apply softmax_probabilities.
      now exists j.
  - intros i _.
    unfold mhsa, affine, dot.
    rewrite (proj2 (unbiased i)), Rplus_0_r, Sum_rows.
    apply Sum_ext.
    intros k _.
    transitivity (Sum m (fun a => Sum L (fun l => p k l *
      (weight (AO B) i (k * m + a)%nat
       * dot d (Z l) (weight (AV B) (k * m + a)%nat))))).
    + apply Sum_ext.
      intros a Ha.
      rewrite stacked_head_entry by exact Ha.
      unfold attention.
      fold (p k).
      rewrite <- Sum_scal.
      apply Sum_ext.
      intros l _.
      unfold head_part, affine.
      rewrite (proj1 (unbiased _)), (dot_comm d (Z l)).
      ring.
    + rewrite Sum_swap.
      apply Sum_ext.
      intros l _.
      rewrite Sum_scal.
      f_equal.
      unfold times, output_value.
      rewrite dot_comm, dot_Sum_r.
      apply Sum_ext.
      intros a _.
      now rewrite dot_scal_r.
Qed.

Lemma block_step d H m W L eps B c X j : (j < L)%nat ->
  step_bound d H m W eps B c ->
  distance d (pre_ln_block d H m W L eps relu no_mask B X j) (X j) <= c.
Proof.
  intros Hj (unbiased & r1 & r2 & ov & w1 & w2 & first & second & products &
             Hw1 & Hw2 & total).
  set (U l := layer_norm d eps (LN1 B) (X l)).
  set (added := mhsa d H m L no_mask (AQ B) (AK B) (AV B) (AO B) U j).
  set (y := layer_norm d eps (LN2 B) (fun i => X j i + added i)).
  eapply Rle_trans.
  - eapply (norm_split d added (ffn d W relu (AF1 B) (AF2 B) y)).
    + intros i _.
      unfold pre_ln_block.
      fold U added y.
      ring.
    + apply (mhsa_short d H m L B U j r1 ov); trivial.
      intros l.
      apply first.
    + eapply affine_short; [exact Hw2|].
      eapply Rle_trans; [apply relu_shorter|].
      eapply affine_short; [exact Hw1 | apply second].
  - lra.
Qed.

Lemma block_growth d H m W L eps B c X : (1 <= L)%nat ->
  step_bound d H m W eps B c ->
  frobenius L d (pre_ln_block d H m W L eps relu no_mask B X)
  <= frobenius L d X + c * sqrt (INR L).
Proof.
  intros HL bound.
  set (Z := pre_ln_block _ _ _ _ _ _ _ _ _ _).
  pose proof (fun j Hj => block_step d H m W L eps B c X j Hj bound) as moves.
  apply (frobenius_split L d X (fun j i => Z j i - X j i));
    [intros; ring | lra |].
  rewrite Rmult_comm.
  apply frobenius_le_rows; [|exact moves].
  eapply Rle_trans; [apply norm_ge_0 | exact (moves O HL)].
Qed.

(** Twin of lem-sizes-add. *)
Theorem sizes_add :
  forall (d H m W L D : nat) (eps c : R) (B : nat -> PreLNBlock R),
  (1 <= L)%nat ->
  (forall k, (k < D)%nat -> step_bound d H m W eps (B k) c) ->
  let block k := pre_ln_block d H m W L eps relu no_mask (B k) in
  forall X,
  (forall k, (k < D)%nat ->
     (forall j, (j < L)%nat -> distance d (block k X j) (X j) <= c) /\
     frobenius L d (block k X) <= frobenius L d X + c * sqrt (INR L)) /\
  frobenius L d (in_turn block D X)
  <= frobenius L d X + INR D * c * sqrt (INR L).
Proof.
  intros d H m W L D eps c B HL bounds block X.
  split.
  - intros k Hk.
    split; [intros; apply block_step | apply block_growth]; auto.
  - induction D as [|D IH]; [cbn [in_turn INR]; lra|].
    eapply Rle_trans; [apply block_growth; auto|].
    fold (@in_turn sequence).
    rewrite S_INR.
    specialize (IH (fun k Hk => bounds k (le_S _ _ Hk))).
    lra.
Qed.
(** Reading of lem-sizes-add: Each norm in c may be replaced by any bound on
    it. *)

(** * Errors multiply *)

(** Twin of lem-errors-multiply. *)
Theorem errors_multiply :
  forall (A : Type) (dist : A -> A -> R) (f f' : nat -> A -> A)
    (rho eta : nat -> R) (D : nat),
  (forall x, dist x x = 0) -> (forall x y z, dist x z <= dist x y + dist y z) ->
  (forall k, (k < D)%nat -> 0 <= rho k /\
     (forall x y, dist (f k x) (f k y) <= rho k * dist x y) /\
     (forall x, dist (f k x) (f' k x) <= eta k)) ->
  forall x, dist (in_turn f D x) (in_turn f' D x)
    <= Sum D (fun k => eta k * product rho (seq (S k) (D - S k))).
Proof.
  intros A dist f f' rho eta D same triangle maps x.
  induction D as [|D IH]; [cbn; rewrite same; lra|].
  destruct (maps D (le_n _)) as (nonneg & lipschitz & close).
  specialize (IH (fun k Hk => maps k (le_S _ _ Hk))).
  (* Compare both states with f applied to the second stack's. *)
  eapply Rle_trans; [apply (triangle _ (f D (in_turn f' D x)))|].
  rewrite Sum_S, Nat.sub_diag.
  apply Rplus_le_compat.
  - eapply Rle_trans; [apply lipschitz|].
    eapply Rle_trans; [apply (Rmult_le_compat_l _ _ _ nonneg IH)|].
    right.
    rewrite <- Sum_scal.
    apply Sum_ext.
    intros k Hk.
    replace (S D - S k)%nat with (S (D - S k)) by lia.
    rewrite seq_S.
    replace (S k + (D - S k))%nat with D by lia.
    assert (last : forall l, product rho (l ++ [D]) = rho D * product rho l).
    { unfold product.
      induction l as [|a l IHl]; cbn; [|rewrite IHl]; ring. }
    rewrite last.
    ring.
  - cbn [seq product fold_right].
    rewrite Rmult_1_r.
    apply close.
Qed.

(** Example for lem-errors-multiply. *)
Example three_doublings x :
  R_dist (in_turn (fun _ t => 2 * t) 3 x) (in_turn (fun _ t => 2 * t + 1) 3 x)
  <= 7.
Proof.
  eapply Rle_trans.
  - apply (errors_multiply R R_dist _ _ (fun _ => 2) (fun _ => 1));
      unfold R_dist; intros; repeat split; intros; abs.
  - cbn.
    lra.
Qed.
